/* This file finds the folders that the XDG Base Directory Specification gives to scenecast. */
#pragma once

/* Returns scenecast's folder under the one that the variable names, or else under `in_home` in the home folder. The
 * caller frees it. Returns NULL if there is no home folder either. */
char *sc_user_folder(const char *variable, const char *in_home);
