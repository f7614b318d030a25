#pragma once

/* The listeners of this name get a file's name and its description, or nil, after each change to the media library. */
#define SC_LUA_LIBRARY_LISTENERS "media library"
