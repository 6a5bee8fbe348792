package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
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

// onJob is onNode for a command whose first argument is a CID, or an exported file in place of one.
func onJob[T any](c *cli.Context, con *console, call func(n *node.Node, id string) (T, error)) (T, error) {
	return onNode(c, con, func(n *node.Node) (value T, err error) {
		id := c.Args().First()
		if isCAR(id) {
			if id, err = importFile(n, id); err != nil {
				return value, err
			}
		}
		return call(n, id)
	})
}

func importFile(n *node.Node, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	id, err := n.Import(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return id, nil
}

// copyHome gives this home the latest checkpoint of a job that another node in this process has.
func copyHome(from *node.Node, job string) error {
	here, err := node.Open(context.Background(), node.Config{Local: true})
	if err != nil {
		return err
	}
	defer here.Close()
	return from.CopyJob(context.Background(), job, here)
}
