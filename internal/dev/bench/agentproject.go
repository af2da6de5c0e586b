package main

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/vitest-mcp/vitest-mcp/internal/dev/testenv"
)

// An agentProject is a project with one test file to run and to edit, and both tools to run it with.
type agentProject struct {
	dir, test     string
	ours          command
	vitest        command
	removeScratch func()
}

const (
	cartSource = "export const bill = (prices: number[]) => ({ total: prices.reduce((sum, price) => sum + price, 0), " +
		"currency: 'EUR' })\n"
	cartTest = `import { expect, test } from 'vitest'
import { bill } from './cart'

test('an empty cart is free', () => {
  expect(bill([]).total).toBe(0)
})
`
)

// openAgentProject takes a project and its test file from args or, with none, makes a small project on Vitest 5.
func openAgentProject(args []string) (*agentProject, error) {
	binary, binaryErr := testenv.Binary()
	install, installErr := testenv.Vitest(5)
	if err := errors.Join(binaryErr, installErr); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(install, "scratch-")
	if err != nil {
		return nil, err
	}
	p := &agentProject{
		dir: filepath.Join(scratch, "shop"), test: "cart.test.ts",
		removeScratch: func() { _ = os.RemoveAll(scratch) },
	}
	switch len(args) {
	case 0:
		err = errors.Join(os.Mkdir(p.dir, 0o755), p.write("package.json", testenv.PackageJSON),
			p.write("cart.ts", cartSource), p.write(p.test, cartTest))
	case 2:
		p.dir, err = filepath.Abs(args[0])
		p.test, install = args[1], p.dir
	default:
		err = errors.New("give a project and one of its test files, or neither")
	}
	if err != nil {
		p.removeScratch()
		return nil, err
	}
	p.ours = command{
		args: []string{binary}, dir: p.dir, env: []string{"VITEST_MCP_CACHE_DIR=" + filepath.Join(scratch, "cache")},
	}
	p.vitest = command{args: []string{"node", filepath.Join(install, "node_modules/vitest/vitest.mjs")}, dir: p.dir}
	return p, nil
}

func (p *agentProject) write(name, text string) error {
	return os.WriteFile(filepath.Join(p.dir, name), []byte(text), 0o644)
}

func (p *agentProject) vitestWith(args ...string) command {
	c := p.vitest
	c.args = slices.Concat(c.args, args)
	return c
}
