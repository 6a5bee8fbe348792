package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/node"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:        "report",
		Usage:       "write a page about a job, as one file that opens anywhere",
		ArgsUsage:   "CID FILE.html",
		Description: "montemesh report bafy... price.html",
		Flags:       []cli.Flag{localFlag()},
		Action: withConsole(func(c *cli.Context, con *console) error {
			path := c.Args().Get(1)
			if !slices.Contains([]string{".html", ".htm"}, strings.ToLower(filepath.Ext(path))) {
				return fmt.Errorf("%s: the file's name must end in .html", path)
			}
			var page bytes.Buffer
			if _, err := onJob(c, con, func(n *node.Node, id string) (any, error) { return nil, n.Report(c.Context, id, &page) }); err != nil {
				return err
			}
			if err := replaceFile(path, page.Bytes()); err != nil {
				return err
			}
			con.print("report", map[string]string{"file": path}, "Wrote "+path)
			return nil
		}),
	}
}
