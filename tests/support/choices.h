// Property tests. A case is made from a sequence of choices, so a failing one shrinks by making its choices smaller.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <optional>
#include <random>
#include <vector>

namespace basalt::test {

class Choices {
public:
    explicit Choices(uint64_t seed) : random_(seed) {}
    // Past the end of these, every choice is 0.
    explicit Choices(std::vector<uint64_t> replayed) : made_(std::move(replayed)) {}

    // In all three, the first alternative should be the simplest.
    int64_t between(int64_t least, int64_t most);
    bool one_in(int64_t n) { return between(0, n - 1) == n - 1; }

    template <class T>
    T among(std::initializer_list<T> alternatives) {
        return alternatives.begin()[between(0, std::ssize(alternatives) - 1)];
    }

    [[nodiscard]] std::vector<uint64_t> made() const {
        return {made_.begin(), made_.begin() + static_cast<ptrdiff_t>(next_)};
    }

private:
    std::optional<std::mt19937_64> random_;
    std::vector<uint64_t> made_;
    size_t next_ = 0;
};

// On failure, its message describes the case.
using Property = std::function<testing::AssertionResult(Choices&)>;

// Tries `cases` seeds from `first_seed` on. A failure names its seed and the smallest failing case that could be found.
testing::AssertionResult holds(const Property& property, uint64_t first_seed, uint64_t cases);

}  // namespace basalt::test
