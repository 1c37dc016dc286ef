// This file joins the inliner of a private build of the Go compiler. It looks calls up in the table
// that csginline wrote; table.h describes that.

package inline

import (
	"bytes"
	"cmd/compile/internal/base"
	"cmd/compile/internal/ir"
	"cmd/compile/internal/types"
	"cmd/internal/obj"
	"cmd/internal/src"
	"fmt"
	"hash/fnv"
	"os"
	"slices"
	"sort"
	"strconv"
	"sync"
)

const csgRowSize = len("0123456789abcdef r r\n")

var csgCallees = map[*obj.LSym]*ir.Func{} // the inline tree knows only their symbols

var csgTable = sync.OnceValues(func() (threshold int32, rows []byte) {
	script, err := os.ReadFile(os.Getenv("CSGINLINE_TABLE"))
	if err == nil {
		_, rows, _ = bytes.Cut(script, []byte("\nthreshold "))
		var number []byte
		number, rows, _ = bytes.Cut(rows, []byte("\n"))
		_, err = fmt.Sscan(string(number), &threshold)
	}
	if err != nil || len(rows)%csgRowSize != 0 {
		fmt.Fprintln(os.Stderr, "csginline: the decisions cannot be read; run csginline again")
		os.Exit(2)
	}
	return threshold, rows
})

// csgFind returns the rule for the last call of a path, and that for the calls in its callee.
func csgFind(path string) (call, rest byte) {
	_, rows := csgTable()
	hash := fnv.New64a()
	hash.Write([]byte(path))
	key := fmt.Appendf(nil, "%016x", hash.Sum64())
	i, found := sort.Find(len(rows)/csgRowSize, func(i int) int {
		return bytes.Compare(key, rows[i*csgRowSize:][:len(key)])
	})
	if !found {
		return '-', '-'
	}
	row := rows[i*csgRowSize:]
	return row[len(key)+1], row[len(key)+3]
}

func csgSite(in *ir.Func, at src.XPos) string {
	offset := base.Ctxt.InnermostPos(at).RelLine() - base.Ctxt.InnermostPos(in.Pos()).RelLine()
	return ":" + strconv.Itoa(int(uint16(offset))) + ">"
}

func csgRule(host *ir.Func, call *ir.CallExpr, callee *ir.Func) byte {
	if _, rest := csgFind(ir.LinkFuncName(host)); rest == '-' {
		return '-'
	}
	in, path, starts := host, ir.LinkFuncName(host), []int{0}
	parent := base.Ctxt.InnermostPos(call.Pos()).Base().InliningIndex()
	base.Ctxt.InlTree.AllParents(parent, func(inlined obj.InlinedCall) {
		path += csgSite(in, inlined.Pos)
		in, starts = csgCallees[inlined.Func], append(starts, len(path))
		path += ir.LinkFuncName(in)
	})
	for _, start := range starts {
		rule, _ := csgFind(path[start:] + csgSite(in, call.Pos()) + ir.LinkFuncName(callee))
		if rule == '-' {
			_, rule = csgFind(path[start:])
		}
		if rule != '-' {
			return rule
		}
	}
	return '-'
}

func csgReturnsPointer(callee *ir.Func) bool {
	return slices.ContainsFunc(callee.Type().Results(), func(result *types.Field) bool {
		return result.Type.HasPointers()
	})
}

func csgTakesCode(callee *ir.Func) bool {
	return slices.ContainsFunc(callee.Type().RecvParams(), func(param *types.Field) bool {
		return param.Type.IsInterface() || param.Type.Kind() == types.TFUNC
	})
}

func csgAllows(host *ir.Func, call *ir.CallExpr, callee *ir.Func) bool {
	csgCallees[callee.Linksym()] = callee
	if base.Flag.CompilingRuntime || (host.Pragma|callee.Pragma)&ir.Nosplit != 0 ||
		callee.OClosure != nil {
		return true
	}
	threshold, _ := csgTable()
	switch csgRule(host, call, callee) {
	case 'r':
		return callee.Inl.Cost < threshold
	case 'p':
		return callee.Inl.Cost < threshold || csgReturnsPointer(callee)
	case 'g':
		return callee.Inl.Cost < threshold || csgReturnsPointer(callee) || csgTakesCode(callee)
	}
	return true
}
