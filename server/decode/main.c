#include "server/decode/decode.h"
#include "server/net/child.h"

int main(void) { return sc_child_serve(sc_decode_answer); }
