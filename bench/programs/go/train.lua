-- The workload that is recorded, in Lua 5.1. It shares no code with timed.lua.
local function grow(depth)
	return depth == 0 and {} or { grow(depth - 1), grow(depth - 1) }
end

local function count(tree)
	return tree[1] and 1 + count(tree[1]) + count(tree[2]) or 1
end

local Account = {}
Account.__index = Account
function Account:add(amount)
	self.balance = math.floor(self.balance * 0.5 + amount)
	return self
end

local sum = 0
for round = 1, 300 do
	local account, words, seen = setmetatable({ balance = round }, Account), {}, {}
	sum = sum + count(grow(12))
	for i = 1, 20000 do
		sum = (sum + account:add(i % 17).balance) % 1000003
	end
	for i = 1, 2000 do
		table.insert(words, string.format("%s-%d", ("w"):rep(i % 5), (i * 7919) % 501))
	end
	table.sort(words)
	for word in table.concat(words, " "):gmatch("%S+") do
		seen[word] = (seen[word] or 0) + #word:upper():sub(2)
	end
	for word, size in pairs(seen) do sum = sum + size + word:byte(1) + #(word .. tostring(size)) end
	for _, word in ipairs(words) do if word ~= "" and #word >= 4 then sum = sum - 1 end end
end
print(sum)
