#include "batch/summary.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "report/columns.hpp"
#include "report/terminal.hpp"

namespace kassay {
namespace {

std::string standings_table(const Leaderboard& board) {
  std::vector<Row> rows = {{"device", "jobs", "correct", fmt::format("faster than {:g}×", board.threshold),
                            "geometric mean reward"}};
  for (const DeviceStanding& one : board.devices) {
    const auto share = [&](std::size_t count) {
      return fmt::format("{} ({:.1f}%)", count,
                         100.0 * static_cast<double>(count) / static_cast<double>(one.jobs));
    };
    rows.push_back({one_line(fmt::format("{} ({})", one.device, one.device_name)), std::to_string(one.jobs),
                    share(one.correct), share(one.faster),
                    one.geometric_mean ? fmt::format("{:.3f}", *one.geometric_mean) : ""});
  }
  return in_columns(rows);
}

std::string winners_table(const Leaderboard& board) {
  std::vector<Row> rows = {{"problem", "device", "id", "verdict", "speedup", "reward"}};
  for (const JobScore& score : board.winners) {
    const auto& speedup = score.speedup;
    rows.push_back({one_line(fs::proximate(score.problem).string()), one_line(score.device),
                    one_line(plain_id(score.id)), std::string(name(score.verdict)),
                    speedup ? format_speedup(*speedup) : "", fmt::format("{:.3f}", score.reward)});
  }
  return in_columns(rows);
}

}  // namespace

std::string summary_report(const BatchSummary& summary) {
  const Leaderboard& board = summary.leaderboard;
  std::string text;
  if (!board.devices.empty()) text += standings_table(board) + '\n';
  if (!board.winners.empty()) text += "The winners, measured afresh:\n" + winners_table(board) + '\n';
  for (const std::string& cause : summary.not_measured_afresh)
    text += fmt::format("Not measured afresh: {}\n", one_line(cause));
  for (Reversal one : board.reversals) {
    one.id = plain_id(one.id);
    if (one.rival) one.rival = plain_id(*one.rival);
    text += describe_reversal(one);
  }
  if (summary.unusable > 0)
    text += fmt::format("Error lines for a bad line, file or problem: {}.\n", summary.unusable);
  if (summary.failed > 0)
    text += fmt::format("Error lines because kassay or the device kept failing: {}.\n", summary.failed);
  if (summary.first_error) text += fmt::format("The first error: {}\n", printable(*summary.first_error));
  return text + fmt::format("{} {} in {}\n", summary.jobs, summary.jobs == 1 ? "line" : "lines",
                            one_line((summary.folder / "results.jsonl").string()));
}

}  // namespace kassay
