# make run                  draws the built-in scene into ../out
# make run MESH=path.obj    draws your OBJ, STL, PLY or glTF file; ARGS=--help lists the renderer's options
# make                      builds every example into ../build/examples

CARGO ?= cargo
CFLAGS ?= -O2
# The renderer's inlined classic routine is the baseline, so it gets all that this CPU has.
NATIVE := $(shell $(CXX) -march=native -E -x c++ /dev/null >/dev/null 2>&1 && echo -march=native)
CXXFLAGS ?= -O3 $(NATIVE)

BUILD := ../build/examples
LIBRARIES := ../target/release
COMMON := -Wall -Wextra -Werror -I../include
LINK := -L$(LIBRARIES) -Wl,-rpath,'$$ORIGIN/../../target/release' -lkousa -lm
HEADERS := $(wildcard ../include/kousa/*.h* ../include/kousa/*/*.hpp */*.h */*.hpp)

C_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard *.c))
DROP_INS := $(patsubst drop_in/%.cpp,$(BUILD)/drop_in_%,$(wildcard drop_in/*.cpp))

# These reach the recipe through the environment, so a path may hold any character.
# PWD is still the folder where `make -C` was typed.
export MESH_PATH := $(value MESH)
export TYPED_IN := $(value PWD)
unexport MESH

.PHONY: all run libraries clean
all: $(BUILD)/render $(BUILD)/check_model $(C_PROGRAMS) $(DROP_INS)

run: $(BUILD)/render
	@mkdir -p ../out && root=$$(cd .. && pwd) && cd "$${TYPED_IN:-.}" && \
	case "$$MESH_PATH" in "~/"*) MESH_PATH="$$HOME/$${MESH_PATH#??}";; esac && \
	"$$root/build/examples/render" --out "$$root/out" $(ARGS) -- $${MESH_PATH:+"$$MESH_PATH"}

libraries:
	$(CARGO) build --release --manifest-path ../Cargo.toml --target-dir ../target -p kousa -p kousa-support
	@mkdir -p $(BUILD)

$(BUILD)/render: render/main.cpp $(HEADERS) | libraries
	$(CXX) -std=c++17 $(COMMON) $(CXXFLAGS) -pthread $< -o $@ $(LINK) -lkousa_support

$(BUILD)/check_model: check_model.cpp $(HEADERS) | libraries
	$(CXX) -std=c++17 $(COMMON) $(CXXFLAGS) -pthread $< -o $@ $(LINK) -lkousa_support

$(BUILD)/drop_in_%: drop_in/%.cpp $(HEADERS) | libraries
	$(CXX) -std=c++11 $(COMMON) $(CXXFLAGS) $< -o $@ $(LINK)

$(BUILD)/%: %.c $(HEADERS) | libraries
	$(CC) -std=c99 $(COMMON) $(CFLAGS) $< -o $@ $(LINK)

clean:
	rm -rf $(BUILD)
