package checkout

import (
	"reflect"
	"slices"
	"strings"
)

// Move turns the paths of one checkout into those of another.
type Move struct {
	From, To Checkout
	// pairs hold an old spelling and its new one. Where two match, the earlier counts.
	pairs [][2]string
}

// NewMove returns the move between two checkouts.
func NewMove(from, to Checkout) Move {
	m := Move{From: from, To: to}
	for _, dirs := range [][2]string{{from.Modules, to.Modules}, {from.Top, to.Top}} {
		moved := spellings(dirs[1])
		for i, old := range spellings(dirs[0]) {
			if len(old) > 1 && !slices.ContainsFunc(m.pairs, func(pair [2]string) bool { return pair[0] == old }) {
				m.pairs = append(m.pairs, [2]string{old, moved[i]})
			}
		}
	}
	return m
}

// Text moves each path that starts in a text: a path, a URL, a module's id or JSON. What merely has the old place
// inside it, as **/app/** has /app, stays.
func (m Move) Text(text string) string {
	var moved strings.Builder
	done := 0
	for from := 0; ; {
		at, pair := m.first(text, from)
		if at < 0 {
			break
		}
		end := at + len(pair[0])
		if from = at + 1; startsPath(text[:at]) && (end == len(text) || !isPlain(text[end])) {
			moved.WriteString(text[done:at] + pair[1])
			from, done = end, end
		}
	}
	if done == 0 {
		return text
	}
	return moved.String() + text[done:]
}

// first returns where the first old spelling stands from an offset on, or -1.
func (m Move) first(text string, from int) (int, [2]string) {
	first, found := -1, [2]string{}
	for _, pair := range m.pairs {
		if at := strings.Index(text[from:], pair[0]); at >= 0 && (first < 0 || from+at < first) {
			first, found = from+at, pair
		}
	}
	return first, found
}

func startsPath(before string) bool {
	return before == "" || strings.ContainsAny(before[len(before)-1:], "\x00\"':=/( ") || strings.HasSuffix(before, "/@fs")
}

// All applies [Move.Text] to every exported string, key and run of bytes behind a pointer, so that no field can be
// forgotten. special is first given a pointer to each slice and map, and reports whether it has moved that itself.
func (m Move) All(pointer any, special func(any) bool) {
	walker{m, special, map[any]bool{}}.move(reflect.ValueOf(pointer))
}

type walker struct {
	Move
	special func(any) bool
	visited map[any]bool
}

func (w walker) move(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(w.Text(v.String()))
	case reflect.Pointer:
		if !v.IsNil() && !w.visited[v.Interface()] {
			w.visited[v.Interface()] = true
			w.move(v.Elem())
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				w.move(field)
			}
		}
	case reflect.Slice:
		w.moveSlice(v)
	case reflect.Map:
		w.moveMap(v)
	default:
	}
}

func (w walker) moveSlice(v reflect.Value) {
	switch {
	case v.Len() == 0 || w.special(v.Addr().Interface()):
	case v.Type().Elem().Kind() == reflect.Uint8:
		v.SetBytes([]byte(w.Text(string(v.Bytes()))))
	default:
		for i := range v.Len() {
			w.move(v.Index(i))
		}
	}
}

func (w walker) moveMap(v reflect.Value) {
	if v.Len() == 0 || w.special(v.Addr().Interface()) {
		return
	}
	moved := reflect.MakeMapWithSize(v.Type(), v.Len())
	key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	for entries := v.MapRange(); entries.Next(); {
		key.SetIterKey(entries)
		value.SetIterValue(entries)
		w.move(key)
		w.move(value)
		moved.SetMapIndex(key, value)
	}
	v.Set(moved)
}
