package mutant

import (
	"cmp"
	"strings"
)

// function describes a node if it is a function.
func (s *source) function(n *node) (f Function) {
	if !n.isFunction() {
		return f
	}
	f.Start, f.Body = s.position(n.From), s.place(n.get("body").Span)
	for at := range n.upwards() {
		if !at.isFunction() {
			continue
		}
		name := s.nameOf(at)
		if name == "" {
			continue
		}
		if f.Entry = name; f.Signature == "" {
			f.Signature, f.Named = name+"("+s.parameters(at)+")", at == n
		}
	}
	return f
}

// nameOf returns a function's own name, or that of what it is assigned to.
func (s *source) nameOf(function *node) string {
	if name := cmp.Or(function.get("id"), function.get("key")); name != nil {
		return s.keyName(name)
	}
	switch value := function.wrapped(); {
	case value.isIn("init", "VariableDeclarator") && value.parent.get("id").is("Identifier"):
		return s.leadingName(value.parent.get("id"))
	case value.field == "value":
		return s.keyName(value.parent.get("key"))
	case value.isIn("right", "AssignmentExpression"):
		name := s.dotted(value.parent.get("left"))
		return name[strings.LastIndexByte(name, '.')+1:]
	case value.parent.is("ExportDefaultDeclaration"):
		return "default"
	}
	return ""
}

func (s *source) keyName(key *node) string {
	if key.parent.has(computed) {
		return "[" + s.dotted(key) + "]"
	}
	return strings.Trim(s.text(key), `"'`)
}

// leadingName returns an identifier without its type.
func (s *source) leadingName(n *node) string { return s.Text(s.Find(n.From)) }

func (s *source) parameters(function *node) string {
	var names []string
	for _, parameter := range function.list("params") {
		if name := s.parameterName(parameter); name != "this" {
			names = append(names, name)
		}
	}
	return strings.Join(names, ", ")
}

func (s *source) parameterName(n *node) string {
	switch n.kind {
	case "AssignmentPattern":
		return s.parameterName(n.get("left"))
	case "TSParameterProperty":
		return s.parameterName(n.get("parameter"))
	case "RestElement":
		return "..." + s.parameterName(n.get("argument"))
	case "ObjectPattern":
		return "{…}"
	case "ArrayPattern":
		return "[…]"
	}
	return s.leadingName(n)
}
