-- The workload that is recorded. It shares no code with lua-timed.lua.
local function trees(depth)
	local function grow(d)
		if d == 0 then return {} end
		return { grow(d - 1), grow(d - 1) }
	end
	local function count(t)
		return t[1] and 1 + count(t[1]) + count(t[2]) or 1
	end
	local sum = 0
	for _ = 1, 6 do sum = sum + count(grow(depth)) end
	return sum
end

local function sieve(limit)
	local composite, found = {}, 0
	for i = 1, limit do composite[i] = false end
	for i = 2, limit do
		if not composite[i] then
			found = found + 1
			for j = i * 2, limit, i do composite[j] = true end
		end
	end
	return found
end

local function particles(steps)
	local Vector = {}
	Vector.__index = Vector
	local function vector(x, y) return setmetatable({ x = x, y = y }, Vector) end
	Vector.__add = function(a, b) return vector(a.x + b.x, a.y + b.y) end
	function Vector:length() return math.sqrt(self.x * self.x + self.y * self.y) end
	function Vector:scaled(k) return vector(self.x * k, self.y * k) end
	local at, speed, farthest = vector(1.0, 0.0), vector(0.0, 1.0), 0.0
	for _ = 1, steps do
		local r = at:length()
		speed = speed + at:scaled(-0.01 / r ^ 3)
		at = at + speed:scaled(0.01)
		farthest = math.max(farthest, math.abs(r - 1))
	end
	return math.floor(farthest * 1e6)
end

local function words(count)
	local seed, list, seen = 7, {}, {}
	for i = 1, count do
		local letters = {}
		for j = 1, 2 + i % 5 do
			seed = (seed * 1103515245 + 12345) & 0x7fffffff
			letters[j] = string.char(97 + (seed >> 16) % 9)
		end
		list[#list + 1] = table.concat(letters)
	end
	local text = table.concat(list, " ")
	for word in text:gmatch("%a+") do seen[word] = (seen[word] or 0) + 1 end
	local keys = {}
	for word in pairs(seen) do table.insert(keys, word) end
	table.sort(keys, function(a, b)
		if seen[a] ~= seen[b] then return seen[a] > seen[b] end
		return a < b
	end)
	local size = #text:gsub("(a+)(b)", "%2%1")
	for i, word in ipairs(keys) do
		local row = string.format("%5d %s", i, word:upper()) .. ":" .. tostring(seen[word])
		size = size + tonumber(row:match("%d+$")) + row:find(":", 1, true) + row:sub(2, 3):byte()
	end
	return size
end

local function pipeline(count)
	local numbers = coroutine.wrap(function()
		for i = 1, count do coroutine.yield(i, i // 3) end
	end)
	local function add(...)
		local sum = 0
		for i = 1, select("#", ...) do sum = sum + select(i, ...) end
		return sum
	end
	local total, stack = 0, {}
	for a, b in numbers do
		local ok, value = pcall(add, a, b, table.unpack(stack))
		if ok and type(value) == "number" then total = total + value % 7 end
		if #stack < 3 then stack[#stack + 1] = a else table.remove(stack) end
	end
	return total
end

local function compile(count)
	local total = 0
	for i = 1, count do
		local source = "local t = {n = " .. i .. "} for k = 1, 3 do " ..
			"if k > 1 and t.n ~= 0 then t.n = t.n + k * 2 end end return function() return t.n end"
		total = total + load(source)()()
	end
	return total
end

local function queens(n)
	local column, solutions = {}, 0
	local function place(row)
		if row > n then solutions = solutions + 1 return end
		for c = 1, n do
			local r = 1
			while r < row and column[r] ~= c and column[r] - r ~= c - row and column[r] + r ~= c + row do
				r = r + 1
			end
			if r >= row then column[row] = c place(row + 1) end
		end
	end
	place(1)
	return solutions
end

for _ = 1, tonumber(arg[1]) do
	print(trees(14), sieve(1000000), particles(100000), words(50000), pipeline(150000), compile(4000), queens(9))
end
