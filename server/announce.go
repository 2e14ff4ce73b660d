package server

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"tbgo/internal/launch/flags"
	"tbgo/internal/launch/registry"
	"tbgo/internal/util/shellwords"
	"tbgo/internal/util/userdir"
	"tbgo/internal/util/version"
)

// announcement tells the user how to reach a server.
type announcement struct {
	guard    *guard
	location string
	port     int    // 0 on a unix socket
	address  string // the link without a token
	local    string // the same through the tunnel, if there is one
	tunnel   string
}

func newAnnouncement(addr net.Addr, options *flags.Serve, guard *guard, location string) *announcement {
	a := &announcement{guard: guard, location: location}
	tcp, ok := addr.(*net.TCPAddr)
	if !ok {
		a.address = "unix:" + addr.String()
		return a
	}
	link := func(host string) string {
		return (&url.URL{Scheme: "http", Host: net.JoinHostPort(host, strconv.Itoa(tcp.Port)), Path: options.PathPrefix + "/"}).String()
	}
	node, _ := os.Hostname()
	host := cmp.Or(strings.Trim(options.Host, "[]"), "localhost")
	switch {
	case tcp.IP.IsUnspecified():
		host = node
	case !tcp.IP.IsLoopback() && options.Host == "":
		host = tcp.IP.String()
	}
	a.port, a.address = tcp.Port, link(host)
	if a.tunnel = tunnel(tcp, host, node); a.tunnel != "" {
		a.local = link("localhost")
	}
	return a
}

func batchJob() string { return cmp.Or(os.Getenv("SLURM_JOB_ID"), os.Getenv("PBS_JOBID")) }

// tunnel returns the command that brings the port to the user's own computer, where that is likely to be needed.
func tunnel(addr *net.TCPAddr, host, node string) string {
	if batchJob() == "" && addr.IP.IsLoopback() {
		return ""
	}
	login := cmp.Or(os.Getenv("TBGO_LOGIN_HOST"), os.Getenv("SLURM_SUBMIT_HOST"), os.Getenv("PBS_O_HOST"), node)
	at := func(host string) string { return shellwords.Quote(userdir.UserName() + "@" + host) }
	forward := shellwords.Quote(fmt.Sprintf("%d:%s", addr.Port, net.JoinHostPort(host, strconv.Itoa(addr.Port))))
	if addr.IP.IsLoopback() && login != node {
		return fmt.Sprintf("ssh -L %s -N -J %s %s", forward, at(login), at(node))
	}
	return fmt.Sprintf("ssh -L %s -N %s", forward, at(login))
}

func (a *announcement) needsToken() bool { return a.port != 0 && !a.guard.open }

// with puts a token in the link's fragment, which no proxy or log receives.
func (a *announcement) with(link, token string) string {
	if !a.needsToken() || token == "" {
		return link
	}
	return link + "#token=" + url.QueryEscape(token)
}

// record makes the server known to `tbgo list`, and returns the undoing of that.
func (a *announcement) record(stderr io.Writer) (remove func()) {
	link := cmp.Or(a.local, a.address)
	server := registry.Server{Job: batchJob(), Logdir: a.location, Link: a.with(link, a.guard.token), Tunnel: a.tunnel}
	if a.needsToken() {
		server.ReadOnlyLink = a.with(link, a.guard.readOnlyToken(""))
	}
	remove, err := registry.Add(userdir.State(), server)
	if err != nil {
		say(stderr, fmt.Sprintf("`tbgo list` will not show this server: %v. Set XDG_STATE_HOME to a directory that you can write to.", err))
		return func() {}
	}
	return remove
}

func (a *announcement) print(config Config) {
	out, program, token := config.Stderr, "tbgo", ""
	if config.AsTensorBoard {
		program = "TensorBoard"
	}
	terminal, private := audience(out)
	if private {
		token = a.guard.token
	}
	var text strings.Builder
	say(&text, config.Flags.IgnoredNote())
	if a.port != 0 && a.guard.open {
		say(&text, "Warning: with --no_auth, every account that can reach this port can read your logs.")
	}
	fmt.Fprintf(&text, "%s %s at %s (Press CTRL+C to quit)\n", program, version.Number, a.with(a.address, token))
	if a.tunnel != "" {
		fmt.Fprintf(&text, "On your own computer, run\n    %s\nand open\n    %s\n", a.tunnel, a.with(a.local, token))
	}
	if a.needsToken() && !private {
		text.WriteString("The page asks for a token, left out here because others may read this output. `tbgo list` prints it.\n")
	}
	fmt.Fprint(out, text.String())
	if terminal != nil {
		defer terminal.Close()
		if a.needsToken() {
			fmt.Fprintf(terminal, "For this terminal only: %s\n", a.with(cmp.Or(a.local, a.address), a.guard.token))
		}
	}
}

// audience reports whether only the user sees what is written to out. If not,
// it returns the user's terminal, where there is one.
func audience(out *os.File) (terminal *os.File, private bool) {
	info, err := out.Stat()
	switch {
	case err != nil, os.Getenv("JPY_PARENT_PID") != "": // A cell's output is saved in its notebook.
		return nil, false
	case term.IsTerminal(int(out.Fd())):
		return nil, true
	case batchJob() != "" || os.Getenv("LSB_JOBID") != "" || os.Getenv("JOB_ID") != "" || os.Getenv("JOURNAL_STREAM") != "":
		return nil, false
	case info.Mode().IsRegular() && userdir.Owns(info) && info.Mode().Perm()&0o077 == 0:
		return nil, true
	}
	// A pipe in a terminal is likely to end in `tee`. Without a terminal, it leads to the program that started us.
	if terminal, err = os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
		return terminal, false
	}
	return nil, info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0
}
