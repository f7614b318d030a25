-- A bot that only watches.
return function() end
