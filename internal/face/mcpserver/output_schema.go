package mcpserver

import (
	"maps"
	"reflect"
	"strings"

	"github.com/vitest-mcp/vitest-mcp/internal/base/budget"
)

// outputLevels is how many levels of objects an output schema spells out. mcp-go's own generator spells out all of
// them, which makes the tool list three times as long and is most of the time that the server takes to start.
const outputLevels = 2

type schema struct {
	Type       any                `json:"type,omitempty"`
	Properties map[string]*schema `json:"properties,omitempty"`
	Required   []string           `json:"required,omitempty"`
	Items      *schema            `json:"items,omitempty"`
	Values     *schema            `json:"additionalProperties,omitempty"`
}

// outputSchema describes the JSON of a reply, which has the fields of its frame too. It leaves objects open, so that
// a reply may gain fields.
func outputSchema[Reply, Frame any]() []byte {
	reply, frame := describeType(reflect.TypeFor[Reply](), outputLevels), describeType(reflect.TypeFor[Frame](), 1)
	maps.Copy(reply.Properties, frame.Properties)
	reply.Required = append(reply.Required, frame.Required...)
	return budget.JSON(reply)
}

func describeType(t reflect.Type, levels int) *schema {
	switch t.Kind() {
	case reflect.Pointer:
		return describeType(t.Elem(), levels)
	case reflect.Struct:
		return describeStruct(t, levels)
	case reflect.Map:
		return &schema{Type: "object", Values: describeType(t.Elem(), levels)}
	case reflect.Slice, reflect.Array:
		return &schema{Type: "array", Items: describeType(t.Elem(), levels)}
	case reflect.String:
		return &schema{Type: "string"}
	case reflect.Bool:
		return &schema{Type: "boolean"}
	case reflect.Int, reflect.Int64:
		return &schema{Type: "integer"}
	case reflect.Float64:
		return &schema{Type: "number"}
	default:
		return &schema{}
	}
}

func describeStruct(t reflect.Type, levels int) *schema {
	object := &schema{Type: "object", Properties: map[string]*schema{}}
	if levels == 0 {
		return object
	}
	for _, field := range reflect.VisibleFields(t) {
		tag := field.Tag.Get("json")
		name, options, _ := strings.Cut(tag, ",")
		if name == "" || name == "-" || hiddenInside(t, field) {
			continue
		}
		property := describeType(field.Type, levels-1)
		object.Properties[name] = property
		if strings.Contains(options, "omit") {
			continue
		}
		object.Required = append(object.Required, name)
		if kind := field.Type.Kind(); kind == reflect.Slice || kind == reflect.Map || kind == reflect.Pointer {
			property.Type = []any{property.Type, "null"}
		}
	}
	return object
}

// hiddenInside reports whether Go promotes a field from an embedded struct that JSON shows as an object of its own.
func hiddenInside(t reflect.Type, field reflect.StructField) bool {
	return len(field.Index) > 1 && t.Field(field.Index[0]).Tag.Get("json") != ""
}
