#include "formats/pasted/lists/lists.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/base/errors.hpp"
#include "support/property.hpp"

namespace truepeak::formats {
namespace {

std::string host_list_refusal(const std::string& text) try {
  read_host_list(text);
  return "accepted";
} catch (const core::BadInput& error) {
  return error.what() + (". " + error.help());
}

TEST(HostList, ReadsWhatSchedulersAndPeopleWrite) {
  for (const char* text : {"gpu09\ngpu10\n", "gpu09,gpu10", "gpu09 gpu10\r\n\r\n", "# rack 4\ngpu09 # new\n\ngpu10",
                           "gpu09 slots=8\ngpu10 slots=8 max_slots=8\n", "gpu09:8\ngpu10:8\n",
                           "node/gpu09\nnode/gpu10\n", "\xEF\xBB\xBFHostname\r\n\"gpu09\"\r\n\"gpu10\"\r\n",
                           "- gpu09\n- gpu10\n", "```\ngpu09\ngpu10\n```\n", "gpu09,,\ngpu10,,\n"}) {
    EXPECT_THAT(read_host_list(text), testing::ElementsAre("gpu09", "gpu10")) << text;
  }
}

TEST(HostList, RefusesRangesAndTablesAndSaysWhatExpandsThem) {
  for (const char* text :
       {"gpu[09-10]", "gpu[09,10]\n", "a\ngpu[1-", "gpu{01..04}", "NAME STATUS AGE\ngpu09 Ready 5d\n", "rack,host\n",
        "gpu09 Ready 5d\ngpu10 NotReady 5d\n", "Stock\ngpu09;new\n", "gpu09,8\n",
        "PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\ngpu*  up   infinite  2   idle gpu[09,10]\n"}) {
    EXPECT_THAT(host_list_refusal(text), testing::HasSubstr("`scontrol show hostnames`")) << text;
  }
}

TEST(HostList, RefusesWhatIsNoListWithTheLine) {
  EXPECT_THAT(host_list_refusal("a\nOur nodes:"), testing::StartsWith("line 2"));
  EXPECT_THAT(host_list_refusal("a\n" + std::string(254, 'n')), testing::StartsWith("line 2"));
  EXPECT_THROW(read_host_list("# none\n"), core::BadInput);
}

RC_GTEST_PROP(HostList, AnySeparatorGivesTheSameNames, (std::uint8_t more)) {
  std::vector<std::string> names;
  for (int number = 0; number <= more; ++number) names.push_back(fmt::format("n-{:03}.lab", number));
  const char* separator = *rc::gen::element<const char*>("\n", "\r\n", ", ", ";", "\t");
  RC_ASSERT(read_host_list(fmt::to_string(fmt::join(names, separator))) == names);
}

RC_GTEST_PROP(HostList, AnyTextGivesNamesOrAnError, ()) {
  const auto text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("n1[]-,;: \n\"#=/")));
  try {
    for (const std::string& name : read_host_list(text))
      RC_ASSERT(name.find_first_not_of("n0123456789-") == std::string::npos);
  } catch (const core::BadInput&) {
    RC_SUCCEED("refused");
  }
}

}  // namespace
}  // namespace truepeak::formats
