#include "core/subjects/step/sample.hpp"
