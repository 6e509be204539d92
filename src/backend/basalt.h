// What Basalt offers beyond ggml-hexagon.h. Look these up with ggml_backend_reg_get_proc_address on the registry "HTP".
#pragma once

// NOLINTBEGIN(modernize-use-using): C programs include this too

#include <stdint.h>

// "basalt_version": the release, such as "0.1.0". Other backends named HTP do not have it.
typedef const char* (*basalt_version_t)(void);

// "basalt_counter": a total since the plugin was loaded, or -1 for an unknown name.
//   graphs            graphs computed
//   npu_nodes         nodes that the NPU ran
//   repacked_matmuls  those of them that were matmuls on repacked weights
//   extended_operands operands that those nodes read from above 4 GB
//   cpu_fallbacks     nodes that the backend was given and ran on the CPU
typedef int64_t (*basalt_counter_t)(const char* name);

// NOLINTEND(modernize-use-using)
