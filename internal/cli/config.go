package cli

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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
	// err is the file's mistake, which the parser would blame on some flag.
	err error
}

func (*configFile) Validate(*kong.Application) error { return nil }

func (c *configFile) Resolve(ctx *kong.Context, _ *kong.Path, flag *kong.Flag) (any, error) {
	if c.values == nil {
		if c.err = c.load(ctx); c.err != nil {
			return nil, c.err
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
	for _, option := range options(ctx.Model.Node) {
		switch value := file.Value(option.Name).(type) {
		case nil:
		case int64:
			c.values[option.Name] = fmt.Sprint(value)
		default:
			c.values[option.Name] = readOption(file, option)
		}
	}
	file.RefuseUnknown()
	return file.Err()
}

func readOption(file *tomlfile.Table, option *kong.Flag) any {
	switch _, isList := file.Value(option.Name).([]any); {
	case option.IsBool():
		return file.Bool(option.Name)
	case option.IsSlice() && isList:
		return strings.Join(file.Strings(option.Name), ",")
	default:
		return file.String(option.Name, "")
	}
}

// checkDryRun keeps a command that has no dry run from ignoring a request for one.
func (c *configFile) checkDryRun(ctx *kong.Context) error {
	byVariable, _ := strconv.ParseBool(os.Getenv(variablePrefix + "_DRY_RUN"))
	hasOne := slices.ContainsFunc(ctx.Flags(), func(flag *kong.Flag) bool { return flag.Name == "dry-run" })
	if !hasOne && (byVariable || c.values["dry-run"] == true) {
		return errors.New("dry-run is set in the config file or the environment, and this command has no dry run; unset it to run the command")
	}
	return nil
}

// options lists the options of every command, since all commands share one file.
func options(node *kong.Node) []*kong.Flag {
	all := slices.DeleteFunc(slices.Clone(node.Flags), func(flag *kong.Flag) bool { return flag.Name == "help" || flag.Name == "config" })
	for _, child := range node.Children {
		all = append(all, options(child)...)
	}
	slices.SortFunc(all, func(a, b *kong.Flag) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(all, func(a, b *kong.Flag) bool { return a.Name == b.Name })
}

// unknownVariables lists the variables that look like options and are not.
// They are no error, because Kubernetes sets some for a service named savestone.
func unknownVariables(root *kong.Node) (unknown []string) {
	known := []string{variablePrefix + "_CONFIG"}
	for _, option := range options(root) {
		known = append(known, option.Envs...)
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, variablePrefix+"_") && !slices.Contains(known, name) {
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
