#pragma once

#include <vector>

#include "core/evidence/evidence.hpp"
#include "core/evidence/language_work.hpp"
#include "core/ledger/account.hpp"

namespace truepeak::core {

// What nobody said of the work, so that a result may have been got in another way.
struct Assumed {
  bool phase = false;
  bool quantization = false;
  bool engine = false;
  bool lengths = false;  // of the prompt, the answer and the context
  bool batch = false;
  bool flash_attention = false;
  bool cache_type = false;
};

struct LanguageEvidence {
  Evidence gpu;               // the first board, and the state that all are taken to be in
  std::vector<Board> boards;  // one for each GPU
  LanguageWork work;
  Assumed assumed;
};

// In tokens a second, from the boards' bandwidth in decode and from their arithmetic peak in prefill.
Account language_account(const LanguageEvidence& evidence);

}  // namespace truepeak::core
