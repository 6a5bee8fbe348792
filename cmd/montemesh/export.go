package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/node"
)

func exportCommand() *cli.Command {
	return &cli.Command{
		Name:      "export",
		Usage:     "write a job and its work as one file, for verify or resume anywhere",
		ArgsUsage: "CID FILE.car",
		Description: `montemesh export bafy... price.car
montemesh verify price.car              # on any other machine`,
		Flags: []cli.Flag{localFlag()},
		Action: withConsole(func(c *cli.Context, con *console) error {
			path := c.Args().Get(1)
			if !isCAR(path) {
				return fmt.Errorf("%s: the file's name must end in .car", path)
			}
			var file bytes.Buffer
			root, err := onJob(c, con, func(n *node.Node, id string) (string, error) { return n.Export(c.Context, id, &file) })
			if err != nil {
				return err
			}
			if err := replaceFile(path, file.Bytes()); err != nil {
				return err
			}
			con.print("exported", map[string]string{"file": path, "root": root}, fmt.Sprintf("Wrote %s to %s", root, path))
			return nil
		}),
	}
}

func isCAR(path string) bool { return strings.EqualFold(filepath.Ext(path), ".car") }
