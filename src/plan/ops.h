// The ops that have kernels.
#pragma once

#include "plan/job.h"

namespace basalt::plan {

void plan_binary(const Job& job);
void plan_scale(const Job& job);
void plan_glu(const Job& job);
void plan_copy(const Job& job);
void plan_repeat(const Job& job);
void plan_concat(const Job& job);
void plan_pad(const Job& job);
void plan_roll(const Job& job);
void plan_set(const Job& job);
void plan_pool(const Job& job);
void plan_ssm_conv(const Job& job);
void plan_add_id(const Job& job);
void plan_dequantise(const Job& job);
void plan_get_rows(const Job& job);
void plan_set_rows(const Job& job);
void plan_rms_norm(const Job& job);
void plan_soft_max(const Job& job);
void plan_rope(const Job& job);
void plan_matmul(const Job& job);
void plan_attention(const Job& job);

struct OpPlanner {
    ggml_op op;
    const char* name;  // as ggml spells it: the plugin checks that its host agrees
    void (*plan)(const Job&);
};

inline constexpr std::array kOps{
    OpPlanner{GGML_OP_ADD, "ADD", plan_binary},
    OpPlanner{GGML_OP_MUL, "MUL", plan_binary},
    OpPlanner{GGML_OP_SUB, "SUB", plan_binary},
    OpPlanner{GGML_OP_DIV, "DIV", plan_binary},
    OpPlanner{GGML_OP_ADD_ID, "ADD_ID", plan_add_id},
    OpPlanner{GGML_OP_SCALE, "SCALE", plan_scale},
    OpPlanner{GGML_OP_GLU, "GLU", plan_glu},
    OpPlanner{GGML_OP_CPY, "CPY", plan_copy},
    OpPlanner{GGML_OP_CONT, "CONT", plan_copy},
    OpPlanner{GGML_OP_DUP, "DUP", plan_copy},
    OpPlanner{GGML_OP_REPEAT, "REPEAT", plan_repeat},
    OpPlanner{GGML_OP_CONCAT, "CONCAT", plan_concat},
    OpPlanner{GGML_OP_PAD, "PAD", plan_pad},
    OpPlanner{GGML_OP_ROLL, "ROLL", plan_roll},
    OpPlanner{GGML_OP_SET, "SET", plan_set},
    OpPlanner{GGML_OP_POOL_1D, "POOL_1D", plan_pool},
    OpPlanner{GGML_OP_POOL_2D, "POOL_2D", plan_pool},
    OpPlanner{GGML_OP_SSM_CONV, "SSM_CONV", plan_ssm_conv},
    OpPlanner{GGML_OP_GET_ROWS, "GET_ROWS", plan_get_rows},
    OpPlanner{GGML_OP_SET_ROWS, "SET_ROWS", plan_set_rows},
    OpPlanner{GGML_OP_RMS_NORM, "RMS_NORM", plan_rms_norm},
    OpPlanner{GGML_OP_SOFT_MAX, "SOFT_MAX", plan_soft_max},
    OpPlanner{GGML_OP_ROPE, "ROPE", plan_rope},
    OpPlanner{GGML_OP_MUL_MAT, "MUL_MAT", plan_matmul},
    OpPlanner{GGML_OP_FLASH_ATTN_EXT, "FLASH_ATTN_EXT", plan_attention},
};

}  // namespace basalt::plan
