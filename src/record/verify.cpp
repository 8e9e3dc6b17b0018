#include "record/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/digest.hpp"
#include "base/errors.hpp"
#include "base/json.hpp"
#include "record/csv.hpp"
#include "record/evidence_json.hpp"
#include "record/record.hpp"
#include "record/result_json.hpp"

namespace kassay {
namespace {

using Hashes = std::map<std::string, std::string>;

Hashes read_manifest(const fs::path& record) {
  const auto text = read_file(record / "manifest.json");
  if (!text) throw UsageError(fmt::format("{} is no record: it has no manifest.json", record.string()));
  try {
    const Json manifest = Json::parse(*text, refusing_deep_nesting<Json>);
    if (const int format = manifest.at("kassay_record"); format != record_format) {
      throw UsageError(fmt::format("{} is a record of format {}, and this kassay reads format {}; upgrade it",
                                   record.string(), format, record_format));
    }
    return manifest.at("sha256").get<Hashes>();
  } catch (const UsageError&) {
    throw;
  } catch (const std::exception&) {
    throw UsageError(fmt::format("{}: its manifest.json is cut short, or is not kassay's", record.string()));
  }
}

/// Goes by the files that are there, so that a name in the manifest cannot lead out of the folder.
std::vector<std::string> compare_hashes(const fs::path& record, Hashes listed) {
  std::vector<std::string> faults;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(record)) {
    const auto found = listed.find(entry.path().lexically_relative(record).string());
    if (found == listed.end() || entry.is_symlink()) continue;
    if (sha256(read_file(entry.path()).value_or("")) != found->second)
      faults.push_back(found->first + " was changed");
    listed.erase(found);
  }
  for (const auto& [file, hash] : listed) faults.push_back(file + " is missing");
  std::ranges::sort(faults);
  return faults;
}

/// Another machine's logarithms may differ in the last place.
bool agree(const Json& stored, const Json& computed) {
  if (!stored.is_number() || !computed.is_number()) return stored == computed;
  return std::abs(stored.get<double>() - computed.get<double>()) <= 1e-9 * std::abs(computed.get<double>());
}

using Leaves = std::map<std::string, Json>;

/// Not `flatten`, whose ordered object takes quadratic time.
void collect(const Json& json, const std::string& path, Leaves& leaves) {
  if (!json.is_structured()) {
    leaves[path] = json;
    return;
  }
  for (const auto& [key, value] : json.items()) collect(value, path + '/' + key, leaves);
}

Leaves leaves_of(const Json& result) {
  Leaves leaves;
  collect(result.at("candidates"), "", leaves);
  return leaves;
}

/// Every figure and name counts. Prose does not, since a later version may word it otherwise.
std::vector<std::string> compare_results(const Json& stored, const Json& computed) {
  constexpr auto prose = names("/observed", "/remedy", "/decision", "/reproduce");
  std::vector<std::string> faults;
  const Leaves own = leaves_of(stored);
  Leaves derived = leaves_of(computed);
  for (const auto& [path, value] : own) derived.try_emplace(path);
  for (const auto& [path, value] : derived) {
    if (std::ranges::any_of(prose, [&key = path](std::string_view end) { return key.ends_with(end); }))
      continue;
    const Json found = own.contains(path) ? own.at(path) : Json();
    if (agree(found, value) || faults.size() == 10) continue;
    faults.push_back(fmt::format("result.json has {} at /candidates{}, and the evidence gives {}",
                                 dump(found), path, dump(value)));
  }

  return faults;
}

}  // namespace

Verification verify_record(const fs::path& record) {
  const Hashes hashes = read_manifest(record);
  Verification found{.faults = compare_hashes(record, hashes), .files = hashes.size()};
  if (!found.faults.empty()) return found;

  std::string file;
  const auto text_of = [&](const char* wanted) {
    file = wanted;
    if (!hashes.contains(file)) throw std::invalid_argument("the manifest does not list it");
    return read_file(record / file).value();
  };
  try {
    found.evidence = parse_evidence(text_of("evidence.json"));
    for (const Exhibit& exhibit : found.evidence.provenance.exhibits) {
      const auto listed = exhibit.stored_as ? hashes.find(*exhibit.stored_as) : hashes.end();
      if (exhibit.stored_as && (listed == hashes.end() || listed->second != exhibit.sha256))
        found.faults.push_back(*exhibit.stored_as + " is not the file that the run used");
    }
    if (found.evidence.task) read_scores(text_of("scores.csv"), found.evidence);
    read_samples(text_of("samples.csv"), found.evidence);
    found.candidates = analyse(found.evidence);
    const Json computed = Json::parse(result_json(found.evidence, found.candidates, record));
    std::ranges::move(
        compare_results(Json::parse(text_of("result.json"), refusing_deep_nesting<Json>), computed),
        std::back_inserter(found.faults));
  } catch (const std::exception& error) {
    found.faults.push_back(fmt::format("{} cannot be used: {}", file, error.what()));
  }
  return found;
}

}  // namespace kassay
