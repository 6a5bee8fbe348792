package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/node"
)

func dashboardFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "dashboard", Usage: "serve a live page to this machine's browser, and print its address"},
		countFlag("dashboard-port", 0, 1, 1<<16-1, "serve it on port `N`, in place of 7878 or any that is free"),
	}
}

// withDashboard serves a node's dashboard during a call, if dashboardFlags ask for one. It is nil otherwise.
func withDashboard(c *cli.Context, con *console, n *node.Node, call func(*node.Dashboard) error) error {
	if !c.Bool("dashboard") && !c.IsSet("dashboard-port") {
		return call(nil)
	}
	dashboard, err := n.OpenDashboard(int(count(c, "dashboard-port")))
	if err != nil {
		return err
	}
	return errors.Join(call(dashboard), dashboard.Close())
}

func announce(con *console, dashboard *node.Dashboard) {
	if dashboard != nil {
		con.print("dashboard", map[string]string{"url": dashboard.URL()}, "")
		con.notef("dashboard: %s", dashboard.URL())
	}
}

// watchRun runs a request with a dashboard that shows its job, if dashboardFlags ask for one.
func watchRun(c *cli.Context, con *console, n *node.Node, request node.Request, run func(node.Request) (*node.Result, error)) (result *node.Result, err error) {
	err = withDashboard(c, con, n, func(dashboard *node.Dashboard) (err error) {
		if events := request.Events; dashboard != nil {
			request.Events = func(event node.Event) {
				events(event)
				if started, ok := event.(node.Started); ok {
					dashboard.Show(started.Job)
					announce(con, dashboard)
				}
			}
		}
		if result, err = run(request); err == nil && dashboard != nil {
			dashboard.Show(result.Job) // --max-time ends in another
			con.notef("The dashboard ends with the run. To keep its page: montemesh report %s report.html", result.Job)
		}
		return err
	})
	return result, err
}
