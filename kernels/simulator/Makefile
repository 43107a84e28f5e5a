# Builds the simulated GPU into OUT, under the names of NVIDIA's four libraries. Gradle gives CUDA, CUDNN and
# OPENBLAS, the folders of NVIDIA's headers and of libopenblas.

FLAGS = -std=c++20 -O1 -fPIC -ffp-contract=off -fno-strict-aliasing -Wall -Wextra -Werror -Wno-unknown-pragmas \
	-Wno-parentheses -Wno-unused-function -I../include -I../generated -isystem "$(CUDA)" -isystem "$(CUDNN)"
HEADERS = $(wildcard *.h ../include/*.cuh ../generated/*.cuh)
OBJECTS = $(patsubst ../%.cu,$(OUT)/%.o,$(wildcard ../*.cu)) $(patsubst %.cpp,$(OUT)/%.o,$(wildcard *.cpp))

$(OUT)/libcuda.so: $(OBJECTS)
	$(CXX) -shared -o $@ $^ "$(OPENBLAS)/libopenblas.so.0" -Xlinker -rpath -Xlinker "$(OPENBLAS)"
	ln -sf libcuda.so $(OUT)/libcuda.so.1
	ln -sf libcuda.so $(OUT)/libcublas.so.12
	ln -sf libcuda.so $(OUT)/libcusolver.so.11
	for part in "" _graph _ops _cnn; do ln -sf libcuda.so $(OUT)/libcudnn$$part.so.9; done

# A GPU traps on a misaligned access, so these do too.
$(OUT)/%.o: ../%.cu $(HEADERS)
	$(CXX) $(FLAGS) -fsanitize=alignment -fsanitize-undefined-trap-on-error -include host.h -x c++ -c $< -o $@

$(OUT)/%.o: %.cpp $(HEADERS)
	$(CXX) $(FLAGS) -c $< -o $@
