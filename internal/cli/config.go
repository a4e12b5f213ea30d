package cli

import (
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"github.com/dustin/go-humanize"

	"github.com/savestone/savestone/internal/textfile"
	"github.com/savestone/savestone/internal/tomlfile"
)

const variablePrefix = "SAVESTONE"

// configFile gives an option its value where neither a flag nor a variable does.
type configFile struct {
	path   string
	values map[string]any
}

func (*configFile) Validate(*kong.Application) error { return nil }

func (c *configFile) Resolve(ctx *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	if c.values == nil {
		if err := c.load(ctx); err != nil {
			return nil, err
		}
	}
	if slices.ContainsFunc(flag.Envs, func(name string) bool { return os.Getenv(name) != "" }) {
		return nil, nil
	}
	// A path must not depend on the folder that a service happens to start in.
	path, isText := c.values[flag.Name].(string)
	if isPath := flag.PlaceHolder == "DIR" || flag.PlaceHolder == "FILE"; isPath && isText && !filepath.IsAbs(path) {
		return filepath.Join(filepath.Dir(c.path), path), nil
	}
	return c.values[flag.Name], nil
}

func (c *configFile) load(ctx *kong.Context) error {
	c.values = map[string]any{}
	for _, flag := range ctx.Flags() {
		if flag.Name == "config" {
			c.path, _ = ctx.FlagValue(flag).(string)
		}
	}
	if c.path == "" {
		return nil
	}
	file, err := readTOML(c.path, tomlfile.Parse)
	if err != nil {
		return err
	}
	for _, name := range optionNames(ctx.Model.Node) {
		c.values[name] = file.Value(name)
		if number, isNumber := c.values[name].(int64); isNumber {
			c.values[name] = fmt.Sprint(number)
		}
	}
	file.RefuseUnknown()
	return file.Err()
}

// optionNames lists the options of every command, since all commands share one file.
func optionNames(node *kong.Node) (names []string) {
	for _, flag := range node.Flags {
		if flag.Name != "help" && flag.Name != "config" {
			names = append(names, flag.Name)
		}
	}
	for _, child := range node.Children {
		names = append(names, optionNames(child)...)
	}
	return names
}

// unknownVariables lists the variables that look like options and are not.
// They are no error, because Kubernetes sets some for a service named savestone.
func unknownVariables(root *kong.Node) (unknown []string) {
	known := append(optionNames(root), "config")
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		option, isOurs := strings.CutPrefix(name, variablePrefix+"_")
		if isOurs && !slices.Contains(known, strings.ReplaceAll(strings.ToLower(option), "_", "-")) {
			unknown = append(unknown, name)
		}
	}
	return unknown
}

func readTOML[T any](path string, parse func(name string, text []byte) (T, error)) (parsed T, err error) {
	text, err := textfile.Read(path, tomlfile.MaxBytes)
	if err != nil {
		return parsed, err
	}
	return parse(path, text)
}

// byteSize is an option such as 512MB.
type byteSize int64

func (b *byteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if *b = byteSize(size); err != nil || *b < 1<<20 {
		return fmt.Errorf("%q is not a size of 1MiB or more; write it like 512MB", text)
	}
	return nil
}

// network is an option that is one address or a range of them.
type network netip.Prefix

func (n *network) UnmarshalText(text []byte) error {
	prefix, err := netip.ParsePrefix(strings.TrimSpace(string(text)))
	if address, notOne := netip.ParseAddr(strings.TrimSpace(string(text))); notOne == nil {
		prefix, err = address.Prefix(address.BitLen())
	}
	if *n = network(prefix); err != nil {
		return fmt.Errorf("%q is not an address or a range; write it like 127.0.0.1 or 10.0.0.0/8", text)
	}
	return nil
}
