#pragma once

#define SC_VERSION "1.1.0"
