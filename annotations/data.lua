---@meta _
-- Fetching, JSON, CSV, dates and schedules.

---@class scenecast
---@field json sc.JsonModule
---@field csv sc.CsvModule
local sc = {}

---@class sc.FetchOptions
---@field method? string GET, or POST if there is a body
---@field headers? table<string, string|number>
---@field body? string
---@field json? sc.Json a value to send as JSON
---@field timeout? number seconds for the whole fetch; 30, or an hour with `save`
---@field save? string puts the body in the media library under this name

---@class sc.Response
---@field status integer
---@field ok boolean whether the status is from 200 to 299
---@field url string after any redirects
---@field headers table<string, string> by name, in any letter case
---@field body string empty if it was saved
---@field path string? where it was saved, as "media:NAME"
local Response = {}

---@return any value nil if the body is not JSON
---@return string? message
function Response:json() end

---Makes an HTTP request without holding up the tick. In a task, without the callback, it waits and returns the result.
---@param url string http or https
---@param options? sc.FetchOptions
---@param callback? fun(response: sc.Response?, message: string?)
---@return sc.Response? response
---@return string? message why there is no response
---@overload fun(url: string, callback: fun(response: sc.Response?, message: string?))
function sc.fetch(url, options, callback) end

---@class sc.JsonModule
local Json = {}

---Raises an error that names the line and the column if the text is not JSON.
---@param text string
---@return any
function Json.decode(text) end

---@param value sc.Json
---@return string text on one line, with sorted keys
function Json.encode(value) end

---@class sc.CsvOptions
---@field separator? string one character; it is found if not given
---@field encoding? string such as "windows-1252" or "utf-16", for a file that is not UTF-8
---@field header? integer|string[]|boolean the header's row; names for a file that has none; false for lists of cells

---@class sc.CsvModule
local Csv = {}

---Reads a file in the scene's folder.
---@param path string
---@param options? sc.CsvOptions
---@return table<string, string>[] rows keyed by the header's names
---@return string[] names in the order of the columns
function Csv.read(path, options) end

---@param text string
---@param options? sc.CsvOptions
---@return table<string, string>[] rows keyed by the header's names
---@return string[] names in the order of the columns
function Csv.decode(text, options) end

---As os.date, in any time zone.
---@param format? string
---@param time? number Unix seconds; now
---@param zone? string such as "Asia/Tokyo"; the machine's own
---@return string|osdate
function sc.date(format, time, zone) end

---@class sc.Schedule
---@field days? string such as "mon-fri" or "sat,sun"
---@field from? string a time of day, such as "09:00"
---@field to? string the first time of day that is not included
---@field start? string the first date, such as "2027-01-04"
---@field finish? string the last date
---@field zone? string such as "Asia/Tokyo"; the machine's own

---Whether a time lies in a schedule. A span that passes midnight belongs to the day on which it starts.
---@param schedule sc.Schedule
---@param time? number Unix seconds; now
---@return boolean
function sc.during(schedule, time) end
