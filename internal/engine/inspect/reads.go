package inspect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// checkOnlyReads admits names, literals, properties and operators. It has a grammar of its own, in which operands and
// operators take turns, so that what it admits does not hang on how a fuller parser reads an odd text.
func checkOnlyReads(expression string) error {
	const (
		name   = `[\pL_$][\pL\pN_$]*`
		text   = `'(?:[^'\\<]|\\.|<[^/'\\])*<?'|"(?:[^"\\<]|\\.|<[^/"\\])*<?"`
		number = `\d[\w]*(?:\.\d+)?`
	)
	var (
		prefix   = regexp.MustCompile(`^(?:[!~(+-]|(?:typeof|void)\b)`)
		operand  = regexp.MustCompile(`^(?:` + name + `|` + text + `|` + number + `)`)
		suffix   = regexp.MustCompile(`^(?:\??\.\s*#?` + name + `|[)\]])`)
		operator = regexp.MustCompile(`^(?:[=!]==?|[<>]=|<<|>>>?|\*\*|&&|\|\||\?\?|` +
			`(?:\?\.)?\[|[<>+*/%&|^?:-]|in(?:stanceof)?\b)`)
		// A word that acts on what follows it, which could pass for an index.
		acting = []string{"new", "delete", "await", "yield", "function", "class", "async"}
	)
	wantsOperand, hasLess := true, false
	for rest := expression; rest != ""; rest = strings.TrimLeft(rest, " \t") {
		stays, turns := prefix, operand
		if !wantsOperand {
			stays, turns = suffix, operator
		}
		token := stays.FindString(rest)
		if token == "" {
			token, wantsOperand = turns.FindString(rest), !wantsOperand
		}
		hasLess = hasLess || strings.HasPrefix(token, "<")
		// TypeScript reads f<T>(x) as a call.
		isCall := hasLess && strings.HasSuffix(token, ">") && strings.HasPrefix(strings.TrimSpace(rest[len(token):]), "(")
		if token == "" || isCall || slices.Contains(acting, token) ||
			strings.HasPrefix(rest, "++") || strings.HasPrefix(rest, "--") {
			return fmt.Errorf("it may only read names, properties and operators, with no call or assignment, and "+
				"stops doing so at %.20q; the command line's `run --inspect` takes any expression", rest)
		}
		rest = rest[len(token):]
	}
	return nil
}
