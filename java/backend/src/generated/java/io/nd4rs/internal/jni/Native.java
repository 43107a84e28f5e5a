// Generated from rust/jni by `./dev generateBindings`. Do not edit.
package io.nd4rs.internal.jni;

/** The native methods, and the constants that Java and Rust must agree on. */
public final class Native {
    static {
        NativeLibrary.install();
    }

    private Native() {}

    public static final int READ = 0;
    public static final int WRITE = 1;
    public static final int OVERWRITE = 2;
    public static final int STALE_ON_HOST = 1;
    public static final int FRESH_ON_DEVICE = 2;
    public static final int WATCHED = 4;
    public static final int FAMILIES = 19;
    public static final int FRAME_ROOT = 0;
    public static final int FRAME_NODE = 1;
    public static final int FRAME_DEVICE = 2;
    public static final int FRAME_HEADER = 3;
    public static final int OPERAND_STORAGE = 0;
    public static final int OPERAND_OFFSET = 1;
    public static final int OPERAND_SHAPE = 2;
    public static final int OPERAND_INTENT = 3;
    public static final int OPERAND_WORDS = 4;
    public static final int EXTENT_IS_TEXT = 0;
    public static final int EXTENT_BYTES = 1;
    public static final int EXTENT_COUNT = 2;
    public static final int EXTENT_FIRST = 3;
    public static final int EXTENT_WORDS = 4;
    public static final int RECORD_INPUT = 0;
    public static final int RECORD_WEIGHTS = 1;
    public static final int RECORD_NUMBER = 2;
    public static final int RECORD_OP = 3;
    public static final int RECORD_OUTPUT = 4;
    public static final int FAMILY_BROADCAST = 0;
    public static final int FAMILY_BROADCAST_BOOL = 1;
    public static final int FAMILY_INDEX_REDUCE = 2;
    public static final int FAMILY_PAIRWISE = 3;
    public static final int FAMILY_PAIRWISE_BOOL = 4;
    public static final int FAMILY_RANDOM = 5;
    public static final int FAMILY_REDUCE3 = 6;
    public static final int FAMILY_REDUCE_BOOL = 7;
    public static final int FAMILY_REDUCE_FLOAT = 8;
    public static final int FAMILY_REDUCE_LONG = 9;
    public static final int FAMILY_REDUCE_SAME = 10;
    public static final int FAMILY_SCALAR = 11;
    public static final int FAMILY_SCALAR_BOOL = 12;
    public static final int FAMILY_SUMMARY_STATS = 13;
    public static final int FAMILY_TRANSFORM_ANY = 14;
    public static final int FAMILY_TRANSFORM_BOOL = 15;
    public static final int FAMILY_TRANSFORM_FLOAT = 16;
    public static final int FAMILY_TRANSFORM_SAME = 17;
    public static final int FAMILY_TRANSFORM_STRICT = 18;

    /**
     * Starts sending Rust's log to an ObjIntConsumer of messages and levels, which is held weakly.
     * The level counts from 0 for nothing to 5 for trace.
     */
    public static native void forwardLog(Object receiver, int level);

    /**
     * Returns the instruction set that the kernels use.
     */
    public static native String simdLevel();

    /**
     * Returns the most threads that one op uses.
     */
    public static native int threads();

    /**
     * Sets the most threads that one op uses.
     */
    public static native void setThreads(int count);

    /**
     * Sets whether convolutions may use Winograd's algorithm.
     */
    public static native void setAllowsWinograd(boolean allowed);

    /**
     * Sets the most host bytes that may be allocated.
     */
    public static native void setMemoryLimit(long bytes);

    /**
     * Returns the most inputs with which an op's plan is too costly to be made twice.
     */
    public static native long costlyPlanInputs(int op);

    /**
     * Lists the ops, a line each in the order of their ids: the name; then "legacy" with family
     * and number, "custom" with the four counts and whether it may run in place, or "internal";
     * then any synonyms.
     */
    public static native String opTable();

    /**
     * Starts or stops counting the calls of each op.
     */
    public static native void countCalls(boolean on);

    /**
     * Returns the number of calls of the op with this id that gave results while calls were
     * counted.
     */
    public static native long callsOf(int op);

    /**
     * Returns the nanoseconds that those calls took.
     */
    public static native long nanosOf(int op);

    /**
     * Returns the bytes in the elements of those calls' inputs and outputs.
     */
    public static native long bytesOf(int op);

    /**
     * Returns the most host bytes that were allocated at one time, with those in the pool.
     */
    public static native long peakBytes();

    /**
     * Chooses between Philox and nd4j-native's generator, for every state.
     */
    public static native void setUsesPhilox(boolean philox);

    /**
     * Returns whether states feed Philox, and not nd4j-native's generator.
     */
    public static native boolean usesPhilox();

    /**
     * Returns a state's int, which is not negative.
     */
    public static native int randomInt(long root, long node);

    /**
     * Returns a state's long, which is not negative.
     */
    public static native long randomLong(long root, long node);

    /**
     * Returns a state's float in [0, 1).
     */
    public static native float randomFloat(long root, long node);

    /**
     * Returns a state's double in [0, 1).
     */
    public static native double randomDouble(long root, long node);

    /**
     * Returns the node word after one scalar draw.
     */
    public static native long randomStep(long node);

    /**
     * Starts the thread that runs each reference of a ReferenceQueue, all of which are Runnable.
     */
    public static native void startReclaiming(Object queue);

    /**
     * Names the LongPredicate that is asked to make room for so many bytes before they are refused.
     * It is held weakly, and called on any thread, in the middle of any native method.
     */
    public static native void setRoomMaker(Object maker);

    /**
     * Returns a handle to new memory, which must go back through storageRelease.
     */
    public static native long storageAllocate(long bytes, boolean zeroed);

    /**
     * As storageAllocate, for zeroed memory that small arrays share and that is never closed.
     */
    public static native long storageAllocateSlab(long bytes);

    /**
     * Returns a handle to memory that the caller owns, and keeps valid while the handle is used.
     */
    public static native long storageBorrow(long address, long bytes);

    /**
     * Returns a handle to a whole file, mapped for reading and writing.
     */
    public static native long storageMapFile(String path);

    /**
     * Returns the host address of a storage.
     */
    public static native long storageAddress(long storage);

    /**
     * Returns the bytes in a storage.
     */
    public static native long storageSize(long storage);

    /**
     * Gives up the contents. The addresses stay mapped until storageRelease.
     */
    public static native void storageClose(long storage);

    /**
     * As storageClose, while another thread may be writing an element directly.
     */
    public static native void storageCloseContested(long storage);

    /**
     * Notes that a raw pointer into the storage has been handed out.
     */
    public static native void storageMarkExported(long storage);

    /**
     * Frees a storage whose owner has been collected.
     */
    public static native void storageRelease(long storage);

    /**
     * Returns a number that differs after any later write, or -1 if the memory can be written
     * unseen.
     */
    public static native long storageWriteCount(long storage);

    /**
     * Brings a range up to date on the host, and records what Java is about to do to it.
     */
    public static native void storageAcquireHost(long storage, long offset, long bytes, int intent);

    /**
     * Returns a buffer over an address range. It owns nothing, and checks nothing but its
     * capacity.
     */
    public static native java.nio.ByteBuffer directBuffer(long address, int bytes);

    /**
     * Returns the host bytes that are allocated and not waiting in the pool.
     */
    public static native long bytesInUse();

    /**
     * Returns the bytes that a collection could lower: those in use, and an allowance for addresses
     * that closed arrays still hold.
     */
    public static native long memoryPressure();

    /**
     * Returns the host bytes that wait in the pool.
     */
    public static native long bytesPooled();

    /**
     * Returns every pooled block to the system, those of the GPUs too.
     */
    public static native void trimPool();

    /**
     * Makes and drops arrays of a primitive class. Their elements are left untouched once HotSpot
     * has compiled the method that does it. Returns false if this JVM has no such method.
     */
    public static native boolean dropUntouchedArrays(Object elementClass, int length, int count);

    /**
     * Sets a range of bytes to zero.
     */
    public static native void storageZero(long storage, long offset, long bytes);

    /**
     * Copies between a storage and the first elements of a primitive array, converting them. The
     * intent is the storage's: READ fills the array, and OVERWRITE fills the storage. arrayType
     * must describe the array.
     */
    public static native void storageExchange(long storage, long offset, int dataType, int count, int intent, Object array, int arrayType);

    /**
     * Copies and converts elements between two storages, which may overlap. A source count of 1
     * fills the target. A GPU does the work unless the host has the source.
     */
    public static native void storageCopy(int id, long source, long sourceOffset, int sourceType, long sourceCount, long target, long targetOffset, int targetType, long targetCount);

    /**
     * Notes that a raw pointer to a range is in use. Ops then keep the host's copy current, and
     * trust no other.
     */
    public static native void storageBeginLoan(long storage, long offset, long bytes);

    /**
     * Undoes one storageBeginLoan.
     */
    public static native void storageEndLoan(long storage, long offset, long bytes);

    /**
     * As storageAcquireHost, for a device. Returns the range's address there.
     */
    public static native long storageAcquireDevice(long storage, int id, long offset, long bytes, int intent);

    /**
     * Returns whether a device, or for a negative id the host, has the latest contents of a range.
     */
    public static native boolean storageIsFresh(long storage, int id, long offset, long bytes);

    /**
     * Copies a range into a device's constant space. Returns its address there, or 0 if there is
     * no room for it.
     */
    public static native long constantPlace(int id, long storage, long offset, long bytes);

    /**
     * Makes the addresses that constantPlace has returned hold their contents.
     */
    public static native void constantFlush(int id);

    /**
     * Makes all of a device's constant space free again.
     */
    public static native void constantRewind(int id);

    /**
     * Makes the GPUs the devices. Returns what is missing for that, or else an empty string.
     */
    public static native String attachGpus();

    /**
     * Sets whether a GPU may use TF32 and cuDNN.
     */
    public static native void setGpuAllows(boolean tf32, boolean cudnn);

    /**
     * Says which GPUs could be attached, or else what is missing, and attaches none.
     */
    public static native String surveyGpus();

    /**
     * Returns the number of GPUs that are attached.
     */
    public static native int gpuCount();

    /**
     * Returns a GPU's model.
     */
    public static native String gpuName(int id);

    /**
     * Returns a GPU's major compute capability, or else its minor.
     */
    public static native int gpuGeneration(int id, boolean major);

    /**
     * Returns a GPU's free bytes, or else all that it has.
     */
    public static native long gpuMemory(int id, boolean free);

    /**
     * Returns the bytes that arrays hold on a GPU.
     */
    public static native long gpuBytesInUse(int id);

    /**
     * Waits for all that this thread has queued on a GPU.
     */
    public static native void gpuSynchronize(int id);

    /**
     * Returns this thread's CUstream on a GPU, whose context becomes the current one.
     */
    public static native long gpuStream(int id);

    /**
     * Returns the cuBLAS handle that queues on gpuStream.
     */
    public static native long gpuBlasHandle(int id);

    /**
     * Returns the cuSOLVER handle that queues on gpuStream.
     */
    public static native long gpuSolverHandle(int id);

    /**
     * Returns one of six counts over all GPUs: uploads, their bytes, downloads, their bytes,
     * kernel launches, and waits.
     */
    public static native long gpuTraffic(int which);

    /**
     * Returns the number of calls of the op with this id that were for a GPU and ran on the CPU.
     */
    public static native long fallbacksOf(int op);

    /**
     * Returns a handle to the shape with this shape information. It must go back through
     * shapeRelease.
     */
    public static native long shapeIntern(long[] information);

    /**
     * Returns the storage that holds a shape's words. It lives as long as the shape, and must not
     * be released.
     */
    public static native long shapeStorage(long shape);

    /**
     * Gives up a handle to a shape.
     */
    public static native void shapeRelease(long shape);

    /**
     * Returns the number of distinct shapes that are held.
     */
    public static native long shapeCount();

    /**
     * Runs the op with this id on the frame at this address, and leaves the generator's new state
     * there.
     */
    public static native void execute(int op, long frame, int inputs, int ints, int floats, int flags, int types, int outputs);

    /**
     * Describes the outputs that a call needs, each as its type, order ('c' or 'f'), rank and
     * sides. Returns the number of words, and writes them where the outputs would go if that is at
     * most room.
     */
    public static native int describeOutputs(int op, long frame, int inputs, int ints, int floats, int flags, int types, int room);

    /**
     * As execute, for a frame without outputs and an op that draws no random numbers. Once the
     * call is planned, the supplier, a ToLongFunction, gets a long[] as from describeOutputs. It
     * returns the address of the number of outputs, which their operands follow.
     */
    public static native void executeSupplied(int op, long frame, int inputs, int ints, int floats, int flags, int types, Object supplier);

    /**
     * As executeSupplied, with an extent for each input after the arguments, and for each output
     * after the outputs. The receiver, an ObjIntConsumer, then gets a byte[] to replace each UTF8
     * buffer that was written, with the number of an output that lies in it.
     */
    public static native void executeText(int op, long frame, int inputs, int ints, int floats, int flags, int types, Object supplier, Object receiver);

    /**
     * Returns what describeOutputs writes, for a frame as executeText takes it.
     */
    public static native long[] describeTextOutputs(int op, long frame, int inputs, int ints, int floats, int flags, int types);

    /**
     * Returns the number of named arrays.
     */
    public static native int namedCount(long arrays);

    /**
     * Returns the name of one of them.
     */
    public static native String namedName(long arrays, int index);

    /**
     * As npyReadFile, for one of them.
     */
    public static native long[] namedTake(long arrays, int index);

    /**
     * Frees those that have not been taken.
     */
    public static native void namedClose(long arrays);

    /**
     * Reads an npy file. Returns a new storage, which must go back through storageRelease, then
     * the type, the order and the sides.
     */
    public static native long[] npyReadFile(String path);

    /**
     * As npyReadFile. The memory must hold either this many bytes or a whole file.
     */
    public static native long[] npyReadMemory(long address, long bytes);

    /**
     * Returns a handle to an npz file, which must go back through npzClose.
     */
    public static native long npzOpen(String path);

    /**
     * Returns the number of arrays in an npz file.
     */
    public static native int npzCount(long archive);

    /**
     * Returns the name of one array of an npz file.
     */
    public static native String npzName(long archive, int index);

    /**
     * As npyReadFile, for one array of an npz file.
     */
    public static native long[] npzRead(long archive, int index);

    /**
     * Closes an npz file.
     */
    public static native void npzClose(long archive);

    /**
     * As npyReadFile, for text with a row on each line, whose separator and first row are to be
     * found.
     */
    public static native long[] tableRead(String path, int dataType);

    /**
     * As tableRead, for a known separator and first row.
     */
    public static native long[] tableReadDelimited(String path, int dataType, String separator, int skippedLines);

    /**
     * As npyReadFile, for what Nd4j.writeTxt wrote.
     */
    public static native long[] txtRead(String path, int dataType);

    /**
     * Reads a safetensors file, or the shards of an index. Returns a handle to named arrays, which
     * must go back through namedClose.
     */
    public static native long safetensorsRead(String path);

    /**
     * The names and arrays are as for npzWrite. Unless shardBytes is 0, the path is an index's.
     */
    public static native void safetensorsWrite(String path, String names, long[] arrays, long shardBytes);

    /**
     * Loads an ONNX file. Returns a handle to a model, which must go back through modelRelease.
     */
    public static native long modelReadFile(String path);

    /**
     * As modelReadFile, for the bytes of a file.
     */
    public static native long modelReadBytes(byte[] file);

    /**
     * Returns the number of a model's outputs, or else of its inputs.
     */
    public static native int modelPortCount(long model, boolean isOutput);

    /**
     * Returns the name of one of those, and after a zero character its type and shape in words.
     */
    public static native String modelPortText(long model, boolean isOutput, int index);

    /**
     * Returns its type, its rank and its sides. Each is -1 if the model does not fix it.
     */
    public static native long[] modelPortForm(long model, boolean isOutput, int index);

    /**
     * Returns the outline of a model's file, which rust/onnx/src/outline.rs describes.
     */
    public static native byte[] modelOutline(long model);

    /**
     * Returns a handle to one named array, which must go back through namedClose: a copy of the
     * constant that has this id in the outline.
     */
    public static native long modelConstant(long model, int id);

    /**
     * Runs a model, on the GPU with this id if there are any. Its inputs are in order, as for
     * npzWrite. Returns a handle to named arrays, which must go back through namedClose.
     */
    public static native long modelRun(long model, int id, long[] inputs);

    /**
     * Returns a line for each operator that was for a GPU and ran on the CPU: its name, a space,
     * and how often.
     */
    public static native String modelFallbacks();

    /**
     * Frees a model's memory, once the runs that are under way have ended.
     */
    public static native void modelClose(long model);

    /**
     * Frees a model's handle.
     */
    public static native void modelRelease(long model);

    /**
     * Returns a new storage with the npy file of an array. An array is a storage, an offset and a
     * length in bytes, and a shape. Strings must be in row-major order.
     */
    public static native long npyWriteMemory(long[] array);

    /**
     * Writes an npy file. The array is as for npyWriteMemory.
     */
    public static native void npyWriteFile(String path, long[] array);

    /**
     * Writes an npz file. Each name ends with a zero character, and the arrays follow one another.
     */
    public static native void npzWrite(String path, String names, long[] arrays, boolean compressed);

    /**
     * Returns a sparse array's type, 1 for CSR or 0 for COO, and its sides.
     */
    public static native long[] sparseDescribe(long handle);

    /**
     * Returns the words of a sparse information buffer.
     */
    public static native long[] sparseInformation(long handle);

    /**
     * Gives up a handle. The entries go with the last of their array and its views.
     */
    public static native void sparseRelease(long handle);

    /**
     * Gives up a handle, and unless it is a view's, frees the entries. It may be called again.
     */
    public static native void sparseClose(long handle);

    /**
     * Returns the number of stored entries.
     */
    public static native long sparseCount(long handle);

    /**
     * Returns how many entries the underlying buffers have room for.
     */
    public static native long sparseCapacity(long handle);

    /**
     * Returns an element.
     */
    public static native double sparseGet(long handle, long[] index);

    /**
     * Sets an element.
     */
    public static native void sparsePut(long handle, long[] index, double value);

    /**
     * Makes a view. Each index is four words: 0 for a point, 1 for an interval or 2 for a new
     * axis; begin; end; step.
     */
    public static native long sparseView(long handle, long[] indices);

    /**
     * Makes a copy in any type and format.
     */
    public static native long sparseConvert(long handle, int dataType, boolean csr);

    /**
     * Makes a copy with the axes reversed.
     */
    public static native long sparseTranspose(long handle);

    /**
     * Makes the sum of two sparse arrays.
     */
    public static native long sparsePlus(long left, long right);

    /**
     * Makes the elementwise product of two sparse arrays.
     */
    public static native long sparseTimes(long left, long right);

    /**
     * Multiplies the values.
     */
    public static native void sparseScal(long handle, double alpha);

    /**
     * Returns the Euclidean norm.
     */
    public static native double sparseNrm2(long handle);

    /**
     * Returns the sum of the magnitudes.
     */
    public static native double sparseAsum(long handle);

    /**
     * Returns the index of a vector's greatest magnitude.
     */
    public static native long sparseIamax(long handle);

    /**
     * Makes a sparse array of a Matrix Market file. Integers are rounded only to a type that the
     * caller named.
     */
    public static native long sparseReadMatrixMarket(String path, int dataType, boolean isNamed);

    /**
     * Writes a Matrix Market file.
     */
    public static native void sparseWriteMatrixMarket(long handle, String path);

    /**
     * Makes the features of a LIBSVM file, and its labels as a sparse vector, whose handle goes in
     * labels[0]. A negative number of columns leaves them to the file. The type and the base are
     * mere defaults unless the caller named them.
     */
    public static native long sparseReadLibSvm(String path, int dataType, long columns, boolean zeroBased, boolean areNamed, long[] labels);

    /**
     * Writes a LIBSVM file. The labels are a sparse vector.
     */
    public static native void sparseWriteLibSvm(long features, long labels, String path);

    /**
     * Makes a sparse array of SciPy's npz file.
     */
    public static native long sparseReadNpz(String path);

    /**
     * Writes SciPy's npz file.
     */
    public static native void sparseWriteNpz(long handle, String path);

    /**
     * Compiles a graph from its records. Returns a handle to a program, which must go back through
     * programRelease.
     */
    public static native long programCompile(long[] records);

    /**
     * Returns two words for each factor, which is weights that may be laid out in panels: its place
     * among the inputs, and 1 if it is transposed.
     */
    public static native long[] programFactors(long program);

    /**
     * Returns whether any run so far would have used the panels of a factor.
     */
    public static native boolean programWantsPanels(long program, int factor);

    /**
     * Lays out one matrix, given as for npzWrite, in panels. Returns as programRun does.
     */
    public static native long programPanels(long[] weights, boolean isTransposed);

    /**
     * Runs a program, on the GPU with this id if there are any. Its inputs are as for npzWrite, and
     * the panels or again the weights of each factor follow them. Returns a handle to named arrays,
     * which must go back through namedClose.
     */
    public static native long programRun(long program, int id, long[] inputs);

    /**
     * Frees a program.
     */
    public static native void programRelease(long program);
}
