#include "formats/pasted/host_list.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/base/errors.hpp"
#include "support/property.hpp"

namespace truepeak::formats {
namespace {

TEST(HostList, ReadsWhatSchedulersAndSpreadsheetsWrite) {
  for (const char* text :
       {"gpu09\ngpu10\n", "gpu09,gpu10", "gpu[09-10]", "gpu[09,10]\r\n\r\n", "# rack 4\ngpu09 # new\n\ngpu10",
        "gpu09 slots=8\ngpu10 slots=8 max_slots=8\n", "gpu09:8\ngpu10:8\n", "node/gpu09\nnode/gpu10\n",
        "\xEF\xBB\xBFHostname\r\n\"gpu09\"\r\n\"gpu10\"\r\n", "- gpu09\n- gpu10\n", "```\ngpu09\ngpu10\n```\n",
        "NAME    STATUS   AGE\ngpu09   Ready    5d\ngpu10   NotReady 5d\n",
        "Stock of May 2026,\n,\nhost,gpus\ngpu09,8\nhost,gpus\ngpu10,8\nTotal,16\n",
        "rack;note;host\nA;;gpu09\n;;\nB;a b;gpu10\n",
        "PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\ngpu*  up   infinite  2   idle gpu[09,10]\n"}) {
    EXPECT_THAT(read_host_list(text), testing::ElementsAre("gpu09", "gpu10")) << text;
  }
  EXPECT_THAT(read_host_list("r[1-2]n[9-10].lab,x"),
              testing::ElementsAre("r1n9.lab", "r1n10.lab", "r2n9.lab", "r2n10.lab", "x"));
}

TEST(HostList, RefusesWhatIsNoListWithTheLine) {
  for (const char* text : {"a\ngpu[1-", "a\ngpu[5-2]", "a\ngpu[]", "a\ngpu[a-c]", "a\nOur nodes:", "a\nn[0-4000000000]",
                           "a\nn[0-9999][0-9999]", "rack,host\nA"}) {
    EXPECT_THAT([&] { read_host_list(text); }, testing::ThrowsMessage<core::BadInput>(testing::HasSubstr("line 2")))
        << text;
  }
  EXPECT_THROW(read_host_list("# none\n"), core::BadInput);
}

RC_GTEST_PROP(HostList, ARangeIsItsNames, (std::uint8_t first, std::uint8_t more)) {
  const int width = *rc::gen::inRange(1, 6);
  std::vector<std::string> names;
  for (int number = first; number <= first + more; ++number) names.push_back(fmt::format("n-{:0{}}", number, width));
  RC_ASSERT(read_host_list(fmt::format("n-[{:0{}}-{}]", first, width, first + more)) == names);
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
