#pragma once

#include "judge/contest.hpp"

namespace kassay {

/// Runs a task's model with and without each candidate on every example, and keeps the scores and the times.
void run_task(Contest& contest, const Job& job, const Progress& progress);

}  // namespace kassay
