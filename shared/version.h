#pragma once

#define SC_VERSION "1.0.0"
