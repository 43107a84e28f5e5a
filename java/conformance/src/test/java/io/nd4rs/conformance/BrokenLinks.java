package io.nd4rs.conformance;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TypeInsnNode;

/** Finds, from class files alone, what would throw a {@link LinkageError} on a class path. Names are the JVM's. */
final class BrokenLinks {
    private static final int CLASS_CONSTANT = 7;

    private final ClassLoader classPath;
    private final Map<String, Optional<ClassNode>> classes = new HashMap<>();

    BrokenLinks(ClassLoader classPath) {
        this.classPath = classPath;
    }

    /** Returns lines such as "a/User.method needs b/Used.member(I)V" and "a/User must implement b/Used.method()V". */
    SortedSet<String> of(String className) {
        ClassNode type = find(className).orElseThrow();
        SortedSet<String> broken = new TreeSet<>();
        parentsOf(type).filter(this::lacks).forEach(parent -> broken.add(className + " needs " + parent));
        for (MethodNode method : type.methods) {
            for (AbstractInsnNode instruction : method.instructions) {
                missingFor(instruction).forEach(used -> broken.add(className + "." + method.name + " needs " + used));
            }
        }
        if ((type.access & Opcodes.ACC_ABSTRACT) == 0) {
            unimplementedIn(className).forEach(method -> broken.add(className + " must implement " + method));
        }
        return broken;
    }

    /** Returns the classes that a class names. */
    List<String> namedBy(String className) {
        List<String> names = new ArrayList<>();
        ClassReader reader = read(className).orElseThrow();
        char[] buffer = new char[reader.getMaxStringLength()];
        for (int constant = 1; constant < reader.getItemCount(); constant++) {
            int offset = reader.getItem(constant);
            if (offset > 0 && reader.readByte(offset - 1) == CLASS_CONSTANT) {
                names.add(reader.readUTF8(offset, buffer));
            }
        }
        return names;
    }

    private Stream<String> missingFor(AbstractInsnNode instruction) {
        if (instruction instanceof MethodInsnNode) {
            MethodInsnNode call = (MethodInsnNode) instruction;
            return missingMember(call.owner, call.name, call.desc);
        } else if (instruction instanceof FieldInsnNode) {
            FieldInsnNode field = (FieldInsnNode) instruction;
            return missingMember(field.owner, field.name, field.desc);
        } else if (instruction instanceof TypeInsnNode) {
            return missingConstant(Type.getObjectType(((TypeInsnNode) instruction).desc));
        } else if (instruction instanceof LdcInsnNode) {
            return missingConstant(((LdcInsnNode) instruction).cst);
        } else if (instruction instanceof InvokeDynamicInsnNode) {
            InvokeDynamicInsnNode lambda = (InvokeDynamicInsnNode) instruction;
            return Stream.concat(Stream.of(Type.getMethodType(lambda.desc)), Stream.of(lambda.bsmArgs))
                    .flatMap(this::missingConstant);
        }
        return Stream.empty();
    }

    private Stream<String> missingConstant(Object constant) {
        if (constant instanceof Handle) {
            Handle member = (Handle) constant;
            return missingMember(member.getOwner(), member.getName(), member.getDesc());
        } else if (!(constant instanceof Type)) {
            return Stream.empty();
        }
        Type type = (Type) constant;
        switch (type.getSort()) {
            case Type.METHOD:
                return Stream.concat(Stream.of(type.getReturnType()), Stream.of(type.getArgumentTypes()))
                        .flatMap(this::missingConstant);
            case Type.ARRAY:
                return missingConstant(type.getElementType());
            case Type.OBJECT:
                return Stream.of(type.getInternalName()).filter(this::lacks);
            default:
                return Stream.empty();
        }
    }

    private Stream<String> missingMember(String owner, String name, String descriptor) {
        // The JDK's methods include those of any signature, such as a VarHandle's.
        if (owner.startsWith("[") || owner.startsWith("java/")) {
            return Stream.empty();
        } else if (lacks(owner)) {
            return Stream.of(owner);
        }
        List<ClassNode> holders = name.equals("<init>") ? List.of(find(owner).orElseThrow()) : lineageOf(owner);
        boolean isThere = holders.stream().anyMatch(holder -> declares(holder, name, descriptor));
        return isThere
                ? Stream.empty()
                : Stream.of(owner + "." + name + (descriptor.startsWith("(") ? descriptor : ""));
    }

    /** Another's private member counts as missing. */
    private static boolean declares(ClassNode type, String name, String descriptor) {
        int hidden = type.name.startsWith("io/nd4rs/") ? 0 : Opcodes.ACC_PRIVATE;
        return type.methods.stream()
                        .anyMatch(m -> m.name.equals(name) && m.desc.equals(descriptor) && (m.access & hidden) == 0)
                || type.fields.stream()
                        .anyMatch(f -> f.name.equals(name) && f.desc.equals(descriptor) && (f.access & hidden) == 0);
    }

    private List<String> unimplementedIn(String className) {
        Map<String, String> owners = new HashMap<>();
        Set<String> implemented = new HashSet<>();
        for (ClassNode type : lineageOf(className)) {
            for (MethodNode method : type.methods) {
                if ((method.access & Opcodes.ACC_ABSTRACT) == 0) {
                    implemented.add(method.name + method.desc);
                } else {
                    owners.putIfAbsent(method.name + method.desc, type.name);
                }
            }
        }
        owners.keySet().removeAll(implemented);
        List<String> methods = new ArrayList<>();
        owners.forEach((method, owner) -> methods.add(owner + "." + method));
        return methods;
    }

    /** Returns the class, and those of its superclasses and interfaces that exist. */
    private List<ClassNode> lineageOf(String className) {
        List<ClassNode> lineage = new ArrayList<>();
        find(className).ifPresent(type -> {
            lineage.add(type);
            parentsOf(type).forEach(parent -> lineage.addAll(lineageOf(parent)));
        });
        return lineage;
    }

    private static Stream<String> parentsOf(ClassNode type) {
        return Stream.concat(Stream.ofNullable(type.superName), type.interfaces.stream());
    }

    private boolean lacks(String className) {
        return find(className).isEmpty();
    }

    private Optional<ClassNode> find(String className) {
        return classes.computeIfAbsent(className, name -> read(name).map(reader -> {
            ClassNode type = new ClassNode();
            reader.accept(type, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
            return type;
        }));
    }

    private Optional<ClassReader> read(String className) {
        try (InputStream file = classPath.getResourceAsStream(className + ".class")) {
            return file == null ? Optional.empty() : Optional.of(new ClassReader(file));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
