---@meta _
-- Fetching, JSON, spreadsheets and dates: data.md

---@class scenecast
---@field json sc.JsonModule The functions that read and write JSON.
---@field csv sc.CsvModule The functions that read and write spreadsheets.
local sc = {}

---The options of `sc.fetch`.
---@class sc.FetchOptions
---@field method? string The HTTP method. Default: GET, or POST if there is a body.
---@field headers? table<string, string|number> The request's headers, by name.
---@field body? string Text to send.
---@field json? sc.Json A value to send as JSON.
---@field timeout? number The seconds for the whole fetch. Default: 30, or an hour with `save`.
---@field save? string Puts the body in the media library under this name.

---What a web server answered. An error status, such as 404, is a response too.
---@class sc.Response
---@field status integer The HTTP status.
---@field ok boolean True if the status is from 200 to 299.
---@field url string The URL after any redirects.
---@field headers table<string, string> The headers, by name in any letter case.
---@field body string The body, which is empty if it was saved.
---@field path string? Where the body was saved, as "media:NAME".
local Response = {}

---Returns the body's value, or nil and a message if the body is not JSON.
---@return any value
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

---These functions convert between JSON and Lua as the store does.
---@class sc.JsonModule
local Json = {}

---Returns the text's value. Text that is not JSON is an error that names the line and the column.
---@param text string
---@return any
function Json.decode(text) end

---Returns the value as JSON on one line, with sorted keys.
---@param value sc.Json
---@return string text
function Json.encode(value) end

---The options of `sc.csv.read` and `sc.csv.decode`.
---@class sc.CsvOptions
---@field separator? string The character between cells. Without it, the separator is found.
---@field encoding? string For a file that is not UTF-8, a name such as "windows-1252" or "utf-16".
---The number of the header's row, names for a file that has no header, or false for rows that are lists.
---@field header? integer|string[]|boolean

---The options of `sc.csv.encode`.
---@class sc.CsvEncodeOptions
---@field header? string[] The columns' names, which are written first and pick the cells of rows that have named keys.
---@field separator? string The character between cells. Default: a comma.
---@field bom? boolean False leaves out the byte order mark, which Excel needs to read UTF-8.

---These functions read and write spreadsheets. Every value that is read is text.
---@class sc.CsvModule
local Csv = {}

---Reads a file in the scene's folder. It returns the rows, keyed by the header's names, and then those names.
---@param path string
---@param options? sc.CsvOptions
---@return table<string, string>[] rows
---@return string[] names
function Csv.read(path, options) end

---Reads text, and returns the same as `sc.csv.read`.
---@param text string
---@param options? sc.CsvOptions
---@return table<string, string>[] rows
---@return string[] names
function Csv.decode(text, options) end

---Returns the rows as the text of a CSV file, in which no cell runs as a formula.
---@param rows table[] lists of cells, or tables keyed by the header's names
---@param options? sc.CsvEncodeOptions
---@return string text
function Csv.encode(rows, options) end

---Formats a time as `os.date` does, in any time zone.
---@param format? string
---@param time? number Unix seconds; now unless given
---@param zone? string such as "Asia/Tokyo"; the machine's own unless given
---@return string|osdate
function sc.date(format, time, zone) end

---Reads a date, with or without a time of day, as Unix seconds. Text that is no date is an error.
---@param text string such as "2027-01-04 9:30" or "2027-01-04T09:30:00+01:00"
---@param zone? string the zone of a text that has no offset; the machine's own unless given
---@return number time
function sc.parse_time(text, zone) end

---The days and hours during which something holds. A field that is left out sets no bound.
---@class sc.Schedule
---@field days? string Names and ranges of days, such as "mon-fri" or "sat,sun".
---@field from? string The first time of day, such as "09:00".
---@field to? string The first time of day that is not included.
---@field start? string The first date, such as "2027-01-04".
---@field finish? string The last date.
---@field zone? string A time zone, such as "Asia/Tokyo". Default: the machine's.

---Returns whether a time lies in a schedule. A span that passes midnight belongs to the day on which it starts.
---@param schedule sc.Schedule
---@param time? number Unix seconds; now unless given
---@return boolean
function sc.during(schedule, time) end
