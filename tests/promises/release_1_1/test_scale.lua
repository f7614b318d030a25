-- Release 1.1 promises these names for the rate at which clients are sent frames.
local sc = require "scenecast"

assert(sc.rate == 60, "the rate is the server's at first")
sc.rate = 20
assert(sc.rate == 20)
assert(not pcall(function() sc.rate = 0 end) and sc.rate == 20, "a wrong rate is an error, and changes nothing")
sc.rate = nil
assert(sc.rate == 60)

print "done"
