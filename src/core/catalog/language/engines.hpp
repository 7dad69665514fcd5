#pragma once

// The programs that run a language model, and what each spends beyond the hardware's least.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace truepeak::core {

// bench/llm/fit.py fits these. None belongs to a board or to a model.
struct EngineCosts {
  // What a pass through the model costs whatever its size.
  double layer_cycles = 0;
  double expert_layer = 0;  // these four are further shares of that
  double linear_layer = 0;
  double latent_layer = 0;
  double plain_attention_layer = 0;

  double pass_seconds = 0;
  double sequence_seconds = 0;

  // The kernels for a few tokens, which do without tensor cores. A server has none.
  double unpack_cycles = 0;    // of an SM, for a weight
  double plain_unpacking = 0;  // these three are multiples of that
  double nested_unpacking = 0;
  double further_token = 0;

  // The kernels that multiply matrices.
  double multiply_share = 0;     // of the peak
  double scale_operations = 0;   // on the FP32 units, for each operation of a quantized multiply
  double nested_scales = 0;      // as a multiple of that
  double unpack_operations = 0;  // on the FP32 units, for a weight
  double tile_operations = 0;    // the same again, for filling a whole tile of tokens that may be part empty
  double tail_cycles = 0;        // in which the last tiles of a layer leave SMs idle
  double expanded_bytes = 0;     // for each weight, where it is unpacked into memory and read back
  double least_rows = 0;         // that an unquantized multiply is padded to
  double dot_product_share = 0;  // of that instruction's peak, on boards without tensor cores
  double emulated_share = 0;     // the same on Turing boards, where tensor instructions are emulated
  double rereads = 0;            // of a matrix that misses the L2 cache, for each further tile of tokens
  double activation_bytes = 0;   // for each element of a token's vector, in each layer
  double routing = 0;            // n tokens reach as many experts as n to this power would at random

  double cache_reads = 0;
  double attention_share = 0;  // of the tensor peak
  double attention_rows = 0;   // that its multiplies are padded to
  double group_reads = 0;      // without flash attention, for each further head that shares the cache
  double score_bytes = 0;      // without it, for each head and pair of tokens

  double pipelining = 0;  // how much of the possible overlap several GPUs reach on a long prompt
};

// Logarithms of a healthy result over the prediction, for work of the usual uncertainty.
struct Scatter {
  double low = 0;
  double high = 0;
  double healthy_from = 0;
};

struct Engine {
  std::string id;
  std::string name;  // in a sentence
  std::vector<std::string> spellings;
  bool gguf = false;                  // it runs GGUF files, and can put a part of a model on the CPU
  bool spills_experts_first = false;  // otherwise whole layers
  std::string successor;              // the engine that does the same work faster
  EngineCosts costs;
  Scatter decode;
  Scatter prefill;
};

// A table as in data/engines.tsv, where an empty cell has the value of the row that `based_on` names.
std::vector<Engine> read_engines(std::string_view table);
const std::vector<Engine>& engines();

// For an id that the program itself gives, so a wrong one is a std::logic_error.
const Engine& engine_with_id(std::string_view id);

// Throws BadInput with the names that there are. A version may follow, as in "llama.cpp b2824".
const Engine& find_engine(std::string_view name);

// The row that stands for this build of llama.cpp.
const Engine& llama_cpp(std::optional<int> build);

}  // namespace truepeak::core
