#include "core/protocol/site.hpp"

#include <algorithm>

#include "core/base/output_file.hpp"
#include "core/base/remedy.hpp"

namespace fetool {
namespace {

std::string role_of_key(const FileReader& key) {
  return party_of(key.header());
}

}  // namespace

Site::Site(const Protocol& protocol, std::deque<FileReader>& keys, Passphrase& passphrase,
           bool together)
    : protocol_(protocol), keys_(keys), passphrase_(passphrase), together_(together) {}

Site::~Site() = default;

bool Site::has(std::string_view role) const {
  return std::ranges::count(keys_, role, role_of_key) > 0;
}

Party& Site::party(std::string_view role) {
  if (const auto open = parties_.find(role); open != parties_.end()) {
    return *open->second;
  }
  const auto key = std::ranges::find(keys_, role, role_of_key);
  if (key == keys_.end()) {
    throw bad_input("{}: has no folder for the {}",
                    folder_of(folder_of(keys_.front().name())).string(), role)
        .with_remedy(Remedy::name_one_party);
  }
  key->unlock(passphrase_);
  return *parties_.emplace(role, protocol_.find_role(role)->open(*this, *key)).first->second;
}

Site::Run::Run(Site& site) : site_(site) {
  site.run_ = this;
}

Site::Run::~Run() {
  when_delivered_.clear();
  release();
  for (const Action& undo : if_failed_) {
    try {
      undo();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first failure is told
    }
  }
  site_.run_ = nullptr;
}

void Site::Run::release() {
  while (!kept_.empty()) {
    kept_.pop_back();
  }
}

void Site::Run::made() {
  for (const Action& action : when_made_) {
    action();
  }
  if_failed_.clear();
  release();
}

std::vector<std::any> Site::Run::delivered() {
  for (const Action& action : when_delivered_) {
    action();
  }
  return std::move(reports_);
}

}  // namespace fetool
