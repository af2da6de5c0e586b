package gaps

import (
	"slices"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/syntax"
)

// declaration is what other code in the file reaches by name: a statement at the top level, or a private member of a
// class. Its fields are tokens.
type declaration struct {
	first, name int
	// class is the brace of the class, for a private member, and otherwise none.
	class int
}

// declarationAt returns the declaration that holds a token.
func (t *tokens) declarationAt(i int) declaration {
	for steps := 0; t.Parent(i) != none && steps < maxWalk; i, steps = t.Parent(i), steps+1 {
		if first := t.Statement(i); t.isField(i) {
			if name := t.privateName(first); name != none {
				return declaration{first, name, t.Parent(i)}
			}
		}
	}
	first := t.Statement(i)
	return declaration{first, t.declaredName(first, i), none}
}

// privateName returns the name of the member that begins at a token, or none if code outside its class can use it.
func (t *tokens) privateName(first int) int {
	name, private := first, false
	for t.isModifier(name) || t.Is(name, "async", "get", "set", "*") && (t.isName(name+1) || t.Is(name+1, "*")) {
		private = private || t.Is(name, "private", "protected")
		name++
	}
	if t.Is(name, "constructor") || !private && !strings.HasPrefix(t.Text(name), "#") {
		return none
	}
	return name
}

// declaredName returns the name of the function, class or variable in a statement that a later token belongs to.
func (t *tokens) declaredName(first, later int) int {
	name, isList := none, false
	for i, steps := first, 0; i <= later && steps < maxWalk; i, steps = t.Closer(i)+1, steps+1 {
		isList = isList || t.Is(i-1, "const", "let", "var")
		follows := isList && t.Is(i-1, "const", "let", "var", ",") ||
			name == none && (t.Is(i-1, "function", "class") || t.Is(i-1, "*") && t.Is(i-2, "function"))
		if follows && t.At(i).Kind == syntax.Name {
			name = i
		}
	}
	return name
}

// isExported reports whether a declaration is an export of an ES or a CommonJS module.
func (t *tokens) isExported(d declaration) bool {
	return d.class == none &&
		(t.Is(d.first, "export", "exports") || t.Is(d.first, "module") && t.Is(d.first+2, "exports"))
}

// names holds the tokens of each name in a file, without those in types.
type names map[string][]int

func (t *tokens) indexNames() names {
	index := names{}
	for i, token := range t.Tokens {
		if token.Kind == syntax.Name && (token.Role != syntax.Declaration || t.binds(i)) {
			index[t.Text(i)] = append(index[t.Text(i)], i)
		}
	}
	return index
}

// binds reports whether a name is that of a new variable, function or parameter.
func (t *tokens) binds(name int) bool {
	list := t.Parent(name)
	if t.Is(list, "{", "[") && t.Is(name-1, "{", "[", ",") && !t.Is(name+1, ":") { // one level of a pattern
		name, list = list, t.Parent(list)
	}
	_, inParams := t.bodyOf[list]
	_, isOnlyParam := t.bodyOf[name]
	return isOnlyParam || inParams && t.Is(name-1, "(", ",", "...") || t.Is(name-1, "const", "let", "var", "function")
}

// usesOf returns the tokens outside a declaration that name it. It leaves out all those of another declaration in
// which the name is bound anew, since they may mean something else.
func (r *reader) usesOf(d declaration) []int {
	if d.name == none {
		return nil
	}
	all := r.names()[r.Text(d.name)]
	var uses []int
	hidden := map[declaration]bool{d: true}
	for _, i := range all[:min(len(all), maxWalk)] {
		isMember, isKey := r.Is(i-1, ".", "?."), r.Is(i-1, "{", ",") && r.Is(i+1, ":")
		switch {
		case d.class != none:
			if isMember && d.class < i && i < r.Closer(d.class) {
				uses = append(uses, i)
			}
		case r.binds(i):
			hidden[r.declarationAt(i)] = true
		case !isMember && !isKey:
			uses = append(uses, i)
		}
	}
	return slices.DeleteFunc(uses, func(use int) bool { return hidden[r.declarationAt(use)] })
}
