-- The workload that is timed. It shares no code with lua-train.lua.
local function encode(value, out)
	if type(value) == "table" then
		out[#out + 1] = "["
		for i, item in ipairs(value) do
			if i > 1 then out[#out + 1] = "," end
			encode(item, out)
		end
		out[#out + 1] = "]"
	else
		out[#out + 1] = type(value) == "string" and '"' .. value .. '"' or tostring(value)
	end
	return out
end

local function decode(text, at)
	local first = text:sub(at, at)
	if first == '"' then return text:match('^"([^"]*)"()', at) end
	if first ~= "[" then
		local digits, after = text:match("^(%-?%d+)()", at)
		return tonumber(digits), after
	end
	local list = {}
	repeat
		list[#list + 1], at = decode(text, at + 1)
	until text:byte(at) == 93
	return list, at + 1
end

local function round_trip(rows)
	local document = {}
	for i = 1, rows do document[i] = { i, ("row%d"):format(i * 31), { -i, i % 17, "x" } } end
	local text = table.concat(encode(document, {}))
	return #text + #decode(text, 1)
end

local Heap = {}
Heap.__index = Heap

function Heap:push(item)
	local i = #self + 1
	while i > 1 and self[i // 2].cost > item.cost do
		self[i], i = self[i // 2], i // 2
	end
	self[i] = item
end

function Heap:pop()
	local top, last = self[1], table.remove(self)
	local i, n = 1, #self
	if n == 0 then return top end
	while i * 2 <= n do
		local child = i * 2
		if child < n and self[child + 1].cost < self[child].cost then child = child + 1 end
		if self[child].cost >= last.cost then break end
		self[i], i = self[child], child
	end
	self[i] = last
	return top
end

local function shortest_path(side)
	local heap, best = setmetatable({}, Heap), {}
	heap:push({ x = 1, y = 1, cost = 0 })
	while #heap > 0 do
		local at = heap:pop()
		local key = at.x * 1000 + at.y
		if not best[key] then
			best[key] = at.cost
			for _, step in ipairs({ { 0, 1 }, { 1, 0 }, { 0, -1 }, { -1, 0 } }) do
				local x, y = at.x + step[1], at.y + step[2]
				if math.min(x, y) >= 1 and x <= side and y <= side then
					heap:push({ x = x, y = y, cost = at.cost + (x * 7 ~ y * 13) % 10 })
				end
			end
		end
	end
	return best[side * 1001]
end

local function mandelbrot(side)
	local inside = 0
	for row = 1, side do
		for column = 1, side do
			local x, y, left = 0.0, 0.0, 40
			while left > 0 and x * x + y * y < 4.0 do
				x, y, left = x * x - y * y + 3 * column / side - 2, 2 * x * y + 2 * row / side - 1, left - 1
			end
			if left == 0 then inside = inside + 1 end
		end
	end
	return inside
end

local function edit_distance(a, b)
	local above = {}
	for j = 0, #b do above[j] = j end
	for i = 1, #a do
		local row = { [0] = i }
		for j = 1, #b do
			row[j] = math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1))
		end
		above = row
	end
	return above[#b]
end

local function closures(count)
	local function compose(f, g) return function(x) return f(g(x)) end end
	local sum = 0
	for i = 1, count do
		sum = sum + compose(function(x) return x + i end, function(x) return x * 3 end)(i) % 11
	end
	return sum
end

print(round_trip(25000), shortest_path(150), mandelbrot(300))
print(edit_distance(("kitten"):rep(130), ("sitting"):rep(130)), closures(300000))
