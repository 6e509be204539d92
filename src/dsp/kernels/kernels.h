// The kernels. Every worker calls one with the same launch, and does its share.
#pragma once

#include "dsp/stream/worker.h"
#include "wire/launch.h"

namespace basalt::kernels {

void run(stream::Worker& worker, const wire::MapLaunch& launch);
void run(stream::Worker& worker, const wire::ReshapeLaunch& launch);
void run(stream::Worker& worker, const wire::WrapLaunch& launch);
void run(stream::Worker& worker, const wire::GetRowsLaunch& launch);
void run(stream::Worker& worker, const wire::SetRowsLaunch& launch);
void run(stream::Worker& worker, const wire::AddIdLaunch& launch);
void run(stream::Worker& worker, const wire::PoolLaunch& launch);
void run(stream::Worker& worker, const wire::SsmConvLaunch& launch);
void run(stream::Worker& worker, const wire::RmsNormLaunch& launch);
void run(stream::Worker& worker, const wire::SoftMaxLaunch& launch);
void run(stream::Worker& worker, const wire::RopeLaunch& launch);
void run(stream::Worker& worker, const wire::MatmulLaunch& launch);
void run(stream::Worker& worker, const wire::AttentionLaunch& launch);

}  // namespace basalt::kernels
