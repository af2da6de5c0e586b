package fspath

import (
	"errors"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

func TestWhereLinksLead(t *testing.T) {
	targets := map[string]string{
		`C:\Code`: `d:\work`, `D:\Work`: "", `D:\Work\Shop`: "", `D:\Work\Up`: `..\code`, `D:\Code`: `\Work\shop`,
		`C:\Dev`: `\\?\Volume{0}\`, `C:\Dev\Shop`: "", `C:\Loop`: `C:\Loop`, `C:\Broken`: `C:\gone`,
		`C:\Share`: `\\server\share\app`, `\\server\share\App`: "",
	}
	lookUp := func(path string) (string, string, error) {
		for stored, target := range targets {
			if strings.EqualFold(stored, path) {
				return filepath.Base(stored), target, nil
			}
		}
		return "", "", fs.ErrNotExist
	}
	for _, c := range []struct {
		path, want string
		err        error
	}{
		{path: `c:\`, want: `C:\`},
		{path: `C:\code`, want: `D:\Work`},
		{path: `c:\code\shop`, want: `D:\Work\Shop`},
		{path: `C:\Code\up`, want: `D:\Work\Shop`},
		{path: `C:\dev\shop`, want: `C:\Dev\Shop`},
		{path: `C:\Share`, want: `\\server\share\App`},
		{path: `C:\Broken`, err: fs.ErrNotExist},
		{path: `C:\Loop\a`, err: windows.ERROR_CANT_RESOLVE_FILENAME},
	} {
		if got, err := (&walk{lookUp: lookUp}).follow(c.path); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s leads to %q, %v; want %q, %v", c.path, got, err, c.want, c.err)
		}
	}
}

func wantReal(t *testing.T, typed, want string) {
	t.Helper()
	if got, err := Real(typed); got != want || err != nil {
		t.Errorf("Real(%s) = %s, %v; want %s", typed, got, err, want)
	}
	if got := Resolve(typed + `\new\a.ts`); got != want+`\new\a.ts` {
		t.Errorf("a new file in %s is %s", typed, got)
	}
}

func TestEverySpellingOfARootGivesOnePath(t *testing.T) {
	top := testenv.TempDir(t)
	testenv.WriteFiles(t, top, map[string]string{"My Long Shöp/a.ts": ""})
	want := filepath.Join(top, "My Long Shöp")
	short := make([]uint16, windows.MAX_PATH)
	if _, err := windows.GetShortPathName(windows.StringToUTF16Ptr(want), &short[0], windows.MAX_PATH); err != nil {
		t.Fatal(err)
	}
	for _, typed := range []string{strings.ToLower(want), filepath.ToSlash(want) + "/", windows.UTF16ToString(short)} {
		wantReal(t, typed, want)
	}
	if got := Spelled(strings.ToLower(want)); got != want {
		t.Errorf("it is spelled %s", got)
	}
	drive := filepath.VolumeName(top)
	t.Chdir(top)
	if got := Resolve(strings.ToLower(drive) + `\no such folder`); got != drive+`\no such folder` {
		t.Errorf("a new folder at the top is %s", got)
	}
}

func TestARootBelowAJunction(t *testing.T) {
	testenv.SkipUnderWine(t, "links")
	top := testenv.TempDir(t)
	testenv.WriteFiles(t, top, map[string]string{"work/shop/a.ts": ""})
	if out, err := exec.Command("cmd", "/c", "mklink", "/J", top+`\code`, top+`\work`).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	wantReal(t, top+`\code`, top+`\work`)
	wantReal(t, top+`\code\shop`, top+`\work\shop`)
}
