// Between ggml's rows of quantised blocks and the panels of wire/panel.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "ggml.h"
#include "wire/panel.h"

namespace basalt::plan {

// How many of the first rows of each plane can be panels. 0 if the tensor cannot be repacked.
uint32_t panel_rows(const ggml_tensor& weights);

// The part of a tensor that is repacked, as bands of 64 rows. A band takes the same bytes in either layout.
struct Bands {
    wire::Type type;
    uint32_t blocks;  // in a row
    uint32_t count;

    static std::optional<Bands> of(const ggml_tensor& weights);

    [[nodiscard]] size_t band_bytes() const { return size_t{blocks} * panel_bytes(type); }
    [[nodiscard]] size_t bytes() const { return band_bytes() * count; }
    bool operator==(const Bands&) const = default;

    // All the bands, in place.
    void pack(std::byte* data) const;
    void unpack(std::byte* data) const;

    void unpack_band(const std::byte* panels, std::byte* rows) const;
};

}  // namespace basalt::plan
