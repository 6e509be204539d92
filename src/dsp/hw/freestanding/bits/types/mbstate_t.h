#pragma once

struct mbstate_t {};
