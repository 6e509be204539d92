#include "support/choices.h"

#include <algorithm>

namespace basalt::test {
namespace {

constexpr int kMaxShrinkingRuns = 400;

std::string shrink(const Property& property, std::vector<uint64_t> failing, std::string message) {
    int runs = 0;
    const auto still_fails = [&](size_t place, uint64_t value) {
        std::vector<uint64_t> trial = failing;
        trial[place] = value;
        Choices choices(std::move(trial));
        ++runs;
        const testing::AssertionResult result = property(choices);
        if (result) return false;
        failing = choices.made();
        message = result.message();
        return true;
    };

    for (bool progress = true; progress && runs < kMaxShrinkingRuns;) {
        progress = false;
        for (size_t place = 0; place < failing.size(); ++place) {
            // Steps down by the whole value, then by half of it, and so on.
            for (uint64_t step = failing[place]; step > 0 && runs < kMaxShrinkingRuns; step /= 2) {
                if (step <= failing[place] && still_fails(place, failing[place] - step)) progress = true;
            }
        }
    }
    return message;
}

}  // namespace

int64_t Choices::between(int64_t least, int64_t most) {
    const auto alternatives = static_cast<uint64_t>(std::max(most, least) - least + 1);
    if (next_ == made_.size()) made_.push_back(random_ ? (*random_)() % alternatives : 0);
    uint64_t& choice = made_[next_++];
    choice = std::min(choice, alternatives - 1);
    return least + static_cast<int64_t>(choice);
}

testing::AssertionResult holds(const Property& property, uint64_t first_seed, uint64_t cases) {
    for (uint64_t seed = first_seed; seed < first_seed + cases; ++seed) {
        Choices choices(seed);
        if (const testing::AssertionResult result = property(choices); !result) {
            return testing::AssertionFailure() << "seed " << seed << " fails; shrunk to:\n"
                                               << shrink(property, choices.made(), result.message());
        }
    }
    return testing::AssertionSuccess();
}

}  // namespace basalt::test
