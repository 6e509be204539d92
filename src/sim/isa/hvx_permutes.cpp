// HVX instructions that move bytes between lanes.
#include "sim/isa/hvx.h"

namespace sim::isa {
namespace {

// The compiler turns a fixed shuffle of this type into the host's own permutes.
using Bytes = u8 __attribute__((vector_size(kVectorSize)));
using Pair = std::pair<Bytes, Bytes>;

// Byte i of the result is byte source(i) of low followed by high.
template <auto source>
Bytes pick(const Bytes& low, const Bytes& high) {
    return [&]<int... i>(std::integer_sequence<int, i...>) -> Bytes {
        return __builtin_shufflevector(low, high, source(i)...);
    }(std::make_integer_sequence<int, kVectorSize>());
}

// The same for lanes of type T.
template <class T, auto source>
Bytes pick_lanes(const Bytes& low, const Bytes& high) {
    return pick<[](int i) { return source(i / sizeof(T)) * sizeof(T) + i % sizeof(T); }>(low, high);
}

template <class T>
constexpr int kLanes = kVectorSize / sizeof(T);

template <class T, int parity>
constexpr Step kPack =
    compute([](const Bytes& u, const Bytes& v) { return pick_lanes<T, [](int i) { return 2 * i + parity; }>(v, u); });

template <class T>
constexpr Step kShuffle =
    compute([](const Bytes& u) { return pick_lanes<T, [](int i) { return i / 2 + i % 2 * kLanes<T> / 2; }>(u, u); });

template <class T>
constexpr Step kDeal = compute(
    [](const Bytes& u) { return pick_lanes<T, [](int i) { return 2 * i % kLanes<T> + 2 * i / kLanes<T>; }>(u, u); });

template <class T>
constexpr Step kUnpack = compute([](const Vector<T>& u) {
    std::array<Double<T>, kLanes<T>> wide;
    for (size_t i = 0; i < u.size(); ++i) wide[i] = static_cast<Double<T>>(Wide<T>{u[i]});
    const auto halves = std::bit_cast<std::array<Vector<T>, 2>>(wide);
    return std::pair(halves[0], halves[1]);
});

template <class S>
void define_lane_width(Table& table, const char* shuffle_even, const char* shuffle_odd) {
    using U = std::make_unsigned_t<S>;
    using D = Double<S>;
    table.add(typed<S>("V6_vshuff%"), kShuffle<U>);
    table.add(typed<S>("V6_vdeal%"), kDeal<U>);
    table.add(typed<S>("V6_vpacke%"), kPack<U, 0>);
    table.add(typed<S>("V6_vpacko%"), kPack<U, 1>);

    constexpr Step kEvens = lanewise([](D u, D v) { return join<U>(even<U>(v), even<U>(u)); });
    constexpr Step kOdds = lanewise([](D u, D v) { return join<U>(odd<U>(v), odd<U>(u)); });
    table.add(shuffle_even, kEvens);
    table.add(shuffle_odd, kOdds);
    table.add(typed<S>("V6_vshufoe%"), {kEvens(0, 2, 3), kOdds(1, 2, 3)});

    table.add(typed<S>("V6_vs%"), lanewise([](D u) { return std::pair(+even<S>(u), +odd<S>(u)); }));
    table.add(typed<S>("V6_vz%"), lanewise([](D u) { return std::pair(even<U>(u), odd<U>(u)); }));
    table.add(typed<S>("V6_vunpack%"), kUnpack<S>);
    table.add(typed<U>("V6_vunpack%"), kUnpack<U>);
    table.add(typed<S>("V6_vunpacko%"), accumulating(lanewise([](D x, D u) { return x | u << kBits<S>; }), kUnpack<U>));
}

template <class From, class To>
void define_saturating_pack(Table& table) {
    constexpr Step kClamp = lanewise([](From u) { return saturate<To>(u); });
    table.add(typed<From>("V6_vpack%") + typed<To>("%_sat"),
              {kClamp(temp(0), 1), kClamp(temp(1), 2), kPack<std::make_unsigned_t<To>, 0>(0, temp(0), temp(1))});
}

// Each bit of a control word enables one stage of a butterfly network.
template <class Stage>
void ascending(Stage stage) {
    [&]<int... bit>(std::integer_sequence<int, bit...>) {
        (stage(std::integral_constant<int, 1 << bit>()), ...);
    }(std::make_integer_sequence<int, 7>());
}

template <class Stage>
void descending(Stage stage) {
    ascending([&](auto distance) { stage(std::integral_constant<int, 64 / distance>()); });
}

// Transposes each 2 x 2 square of blocks, in which the two registers are the rows.
template <int size>
void transpose_blocks(Pair& rows) {
    rows = {pick<[](int i) { return i & size ? kVectorSize + i - size : i; }>(rows.first, rows.second),
            pick<[](int i) { return i & size ? kVectorSize + i : i + size; }>(rows.first, rows.second)};
}

template <int distance>
void exchange(Bytes& u, const Bytes& control) {
    u = (control & u8{distance}) != 0 ? pick<[](int i) { return i ^ distance; }>(u, u) : u;
}

void define_networks(Table& table) {
    constexpr Step kShufflePair = compute([](const Bytes& high, const Bytes& low, u32 stages) {
        Pair rows(low, high);
        ascending([&](auto size) {
            if (stages & size) transpose_blocks<size>(rows);
        });
        return rows;
    });
    constexpr Step kDealPair = compute([](const Bytes& high, const Bytes& low, u32 stages) {
        Pair rows(low, high);
        descending([&](auto size) {
            if (stages & size) transpose_blocks<size>(rows);
        });
        return rows;
    });
    table.add("V6_vshuffvdd", kShufflePair);
    table.add("V6_vdealvdd", kDealPair);
    table.add("V6_vshuff", kShufflePair(1, 0, 2, 3, 4));
    table.add("V6_vdeal", kDealPair(1, 0, 2, 3, 4));

    table.add("V6_vdelta", compute([](Bytes u, const Bytes& v) {
                  descending([&](auto distance) { exchange<distance>(u, v); });
                  return u;
              }));
    table.add("V6_vrdelta", compute([](Bytes u, const Bytes& v) {
                  ascending([&](auto distance) { exchange<distance>(u, v); });
                  return u;
              }));
}

Bytes window(const Bytes& low, const Bytes& high, u32 start) {
    const Bytes both[] = {low, high};
    Bytes result;
    std::memcpy(&result, reinterpret_cast<const u8*>(both) + start, kVectorSize);
    return result;
}

void define_alignment(Table& table) {
    constexpr Step kAlign =
        compute([](const Bytes& u, const Bytes& v, u32 t) { return window(v, u, t % kVectorSize); });
    table.add("V6_valignb{,i}", kAlign);
    table.add("V6_vror", kAlign(0, 1, 1, 2));
    table.add("V6_vlalignb{,i}", compute([](const Bytes& u, const Bytes& v, u32 t) {
                  return window(v, u, kVectorSize - t % kVectorSize);
              }));
}

// One instruction looks up one segment of a larger table. An index in another segment gives zero,
// unless `ignored` masks the segment bits of the index away.
void define_lookups(Table& table) {
    constexpr Step kBytes = compute([](const Vector<u8>& u, const Vector<u8>& v, u32 t, u8 ignored) {
        const u32 segment = t % 8;
        const u8* entries = &v[segment % 2 * 64 + segment / 2 % 2];
        Vector<u8> result;
        for (size_t i = 0; i < u.size(); ++i) {
            result[i] = entries[u[i] % 32 * 2] & -(((u[i] / 32 ^ segment) & ~ignored) == 0);
        }
        return result;
    });
    constexpr Step kHalves = compute([](const Vector<u8>& u, const Vector<u16>& v, u32 t, u8 ignored) {
        const u32 segment = t % 16;
        const u16* entries = &v[segment % 2 * 32 + segment / 2 % 2];
        const auto look_up = [&](u8 index) {
            return entries[index % 16 * 2] & -(((index / 16 ^ segment) & ~ignored) == 0);
        };
        std::pair<Vector<u16>, Vector<u16>> result;
        for (size_t i = 0; i < v.size(); ++i) {
            result.first[i] = look_up(u[2 * i]);
            result.second[i] = look_up(u[2 * i + 1]);
        }
        return result;
    });
    table.add("V6_vlutvvb{,i}", kBytes(0, 1, 2, 3, imm(0)));
    table.add("V6_vlutvvb_nm", kBytes(0, 1, 2, 3, imm(0xff)));
    table.add("V6_vlutvvb_oracc{,i}", accumulating(kVectorOr, kBytes(0, 1, 2, 3, imm(0))));
    table.add("V6_vlutvwh{,i}", kHalves(0, 1, 2, 3, 4, imm(0)));
    table.add("V6_vlutvwh_nm", kHalves(0, 1, 2, 3, 4, imm(0xff)));
    table.add("V6_vlutvwh_oracc{,i}", accumulating(kVectorOr, kHalves(0, 1, 2, 3, 4, imm(0))));
    table.add("V6_vlut4", compute([](Vector<u16> u, u64 entries) {
                  for (u16& lane : u) lane = entries >> (lane >> 14) * 16;
                  return u;
              }));
}

}  // namespace

void define_hvx_permutes(Table& table) {
    define_lane_width<s8>(table, "V6_vshuffeb", "V6_vshuffob");
    define_lane_width<s16>(table, "V6_vshufeh", "V6_vshufoh");
    define_saturating_pack<s16, s8>(table);
    define_saturating_pack<s16, u8>(table);
    define_saturating_pack<s32, s16>(table);
    define_saturating_pack<s32, u16>(table);
    table.add("V6_vdealb4w", compute([](const Bytes& u, const Bytes& v) {
                  return pick<[](int i) { return i / 64 * kVectorSize + i % 32 * 4 + i / 32 % 2 * 2; }>(v, u);
              }));
    define_networks(table);
    define_alignment(table);
    define_lookups(table);
}

}  // namespace sim::isa
