package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/allot-rl/allot/cmd/internal/display"
	"github.com/allot-rl/allot/cmd/internal/model"
	"github.com/allot-rl/allot/cmd/internal/policies"
	"github.com/allot-rl/allot/cmd/internal/run"
	"github.com/allot-rl/allot/cmd/internal/server"
	"github.com/allot-rl/allot/env"
	"github.com/allot-rl/allot/graphs/plan"
	"github.com/allot-rl/allot/internal/check"
)

const (
	tokenVariable = "ALLOT_TOKEN"
	noState       = "none" // as --state
)

type serveOptions struct {
	scenarioFlags
	config                     server.Config
	chooser                    server.Chooser
	listen, state              string
	tokenFile, tlsCert, tlsKey string
	tlsProxy                   bool
}

func newServe(s streams) *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve [RUN_DIR|CHECKPOINT]",
		Short: "Hand out a real pool's grants over HTTP",
		Long: `Own a pool and hand out its grants over HTTP and JSON, as a trained policy or a
baseline chooses them. Clients POST a graph to /v1/jobs, wait for its grant and
plan, run the tasks themselves, and DELETE the job. A unit of time is a second.

The server scores the agent against the tuned rule ` + model.AdaptivePrice + `, and serves the
better one. It keeps its jobs in a file, so that they outlive it. SIGHUP reloads
the checkpoint and the certificate.

Any address but loopback needs a bearer token, from --token-file or ` + tokenVariable + `,
and TLS, from --tls-cert or from a proxy in front.`,
		Example: `  allot serve runs/1
  allot serve runs/1 --state pool.db --set pool.cores=32 --log-arrivals arrivals.csv
  allot serve --policy fixed:2,3 --graphs workflows/`,
		Args: atMostOneArgument,
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd, s, args) },
	}
	o.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.chooser.Asked, "policy", "", "serve the policy `NAME`: dqn, or a baseline (default: the better of dqn and "+model.AdaptivePrice+")")
	flags.StringVar(&o.listen, "listen", "127.0.0.1:8080", "listen on `HOST:PORT`; port 0 takes a free one")
	flags.StringVar(&o.state, "state", "", "keep the jobs in `FILE`, or with none in memory (default: a file in ~/.local/state/allot)")
	flags.StringVar(&o.config.ArrivalLog, "log-arrivals", "", "add each arrival to `FILE`, a trace that train reads")
	flags.StringVar(&o.config.OutcomeLog, "log-outcomes", "", "add each ended job to `FILE`, which allot outcomes reads")
	flags.DurationVar(&o.config.Lease, "lease", 0, "take back a grant that is not renewed for this `TIME` (default: twice its planned hold, plus 1m)")
	flags.DurationVar(&o.config.QueueLease, "queue-lease", 0, "drop a queued job that nobody asks about for this `TIME` (default: its expected wait, plus 5m)")
	flags.IntVar(&o.config.MaxQueue, "max-queue", server.DefaultMaxQueue, "refuse new jobs while `N` are queued")
	flags.IntVar(&o.config.Remember, "remember", server.DefaultRemember, "remember the last `N` ended jobs and their keys")
	flags.DurationVar(&o.config.Drain, "drain", 0, "on SIGTERM, wait up to this `TIME` for the jobs to end")
	flags.StringVar(&o.tokenFile, "token-file", "", "demand the bearer token that is in `FILE`")
	flags.StringVar(&o.tlsCert, "tls-cert", "", "serve HTTPS with the certificate chain in the PEM `FILE`")
	flags.StringVar(&o.tlsKey, "tls-key", "", "the certificate's private key, in the PEM `FILE`")
	flags.BoolVar(&o.tlsProxy, "behind-tls-proxy", false, "allow plain HTTP beyond loopback, as a proxy in front provides TLS")
	cmd.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	_ = cmd.RegisterFlagCompletionFunc("policy", cobra.FixedCompletions(append(policies.Names(), policies.DQN), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (o *serveOptions) run(cmd *cobra.Command, s streams, paths []string) (err error) {
	if err := o.validate(cmd, paths); err != nil {
		return usageError{err}
	}
	// A SIGHUP during the start waits for its end.
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	defer signal.Stop(hangUps)
	o.config.Token, err = o.token()
	if err != nil {
		return err
	}
	address, err := o.address()
	if err != nil {
		return err
	}
	scheme := "http"
	if o.tlsCert+o.tlsKey != "" {
		scheme = "https"
		o.config.Certificate, err = o.certificate()
		if err != nil {
			return err
		}
	}
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	planning := s.console.Progress("planning the library")
	o.config.Progress, o.config.Warn, o.config.Log = planning.Count, s.console.Warn, log.New(cmd.ErrOrStderr(), "", 0)
	if err := o.prepareScenario(ctx, s, paths); err != nil {
		return err
	}
	// The port comes before the state, so that a server that cannot listen grants nothing.
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	o.config.State, err = o.stateFile(address, paths)
	if err != nil {
		return err
	}
	policy, err := o.choose(ctx)
	if err != nil {
		return err
	}
	allocator, err := server.New(ctx, o.config)
	planning.Close()
	if err != nil {
		return err
	}
	if o.config.State == "" {
		s.console.Notef("keeping the jobs in memory, so they are lost when the server stops")
	} else {
		s.console.Notef("keeping the jobs in %s", o.config.State)
	}
	if hold := o.config.Scenario.Scale().Hold; o.config.Lease > 0 && hold > o.config.Lease.Seconds() {
		s.console.Warn(fmt.Sprintf("the library's jobs hold a grant for about %s s, so clients must renew theirs within every --lease of %v",
			display.Figure(hold), o.config.Lease))
	}
	s.console.Notef("serving %s by %s on %s://%s", served(o.config.Scenario), policy, scheme, listener.Addr())
	go allocator.ReloadOn(ctx, hangUps, &o.chooser, o.certificate)
	if err := errors.Join(allocator.Serve(ctx, listener), allocator.Close()); err != nil {
		return err
	}
	s.console.Notef("stopped")
	return nil
}

func served(sc *env.Scenario) string {
	text := display.Count(sc.Pool().Cores, "core")
	if sc.Settings().Platform.LinkSpeed != plan.Unlimited {
		text += " and " + display.Count(sc.Pool().Bandwidth, "unit")
	}
	if sites := len(sc.Sites()); sites > 1 {
		text += fmt.Sprintf(" at %d sites", sites)
	}
	return text + "; it " + model.Of(sc.Settings()).Describe(sc)
}

func (o *serveOptions) validate(cmd *cobra.Command, paths []string) error {
	switch {
	case len(paths) == 0 && o.chooser.NeedsAgent():
		return errors.New("give a run folder or a checkpoint, or a baseline with --policy")
	case cmd.Flags().Changed("lease") && o.config.Lease <= 0:
		return fmt.Errorf("--lease must be above 0, not %v", o.config.Lease)
	case cmd.Flags().Changed("queue-lease") && o.config.QueueLease <= 0:
		return fmt.Errorf("--queue-lease must be above 0, not %v", o.config.QueueLease)
	case o.config.Drain < 0:
		return fmt.Errorf("--drain must be 0 or more, not %v", o.config.Drain)
	}
	return cmp.Or(
		check.Between("--max-queue", o.config.MaxQueue, 1, 1_000_000),
		check.Between("--remember", o.config.Remember, 1, 10_000_000),
	)
}

// token is "" only where none was asked for: an empty one must not open the server.
func (o *serveOptions) token() (string, error) {
	text, from := os.Getenv(tokenVariable), tokenVariable
	if o.tokenFile != "" {
		content, err := os.ReadFile(o.tokenFile)
		if err != nil {
			return "", fmt.Errorf("--token-file: %w", err)
		}
		text, from = string(content), o.tokenFile
	} else if text == "" {
		return "", nil
	}
	token := strings.TrimSpace(text)
	if token == "" || strings.ContainsFunc(token, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return "", fmt.Errorf("%s must hold a token: one word of printable ASCII", from)
	}
	return token, nil
}

// address resolves --listen once, so that what is judged is what is listened on.
func (o *serveOptions) address() (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", o.listen)
	switch {
	case err != nil:
		return nil, usagef("--listen takes HOST:PORT, as in 127.0.0.1:8080: %v", err)
	case o.tlsProxy && o.config.Token == "":
		return nil, usagef("--behind-tls-proxy needs a bearer token: give --token-file or set %s", tokenVariable)
	case address.IP.IsLoopback():
	case o.config.Token == "":
		return nil, usagef("--listen %q is not a loopback address, so it needs a bearer token: give --token-file or set %s", o.listen, tokenVariable)
	case o.tlsCert == "" && !o.tlsProxy:
		return nil, usagef("on --listen %q the token would cross the network in the clear: give --tls-cert and --tls-key, or --behind-tls-proxy if a proxy in front provides TLS", o.listen)
	}
	return address, nil
}

func (o *serveOptions) prepareScenario(ctx context.Context, s streams, paths []string) error {
	sources, err := run.Sources(paths)
	if err != nil {
		return err
	}
	chosen, err := o.settings(s, sources...)
	if err != nil {
		return err
	}
	inputs, outputs := append([]string{o.tokenFile, o.tlsCert, o.tlsKey}, paths...), []string{o.config.ArrivalLog, o.config.OutcomeLog}
	if o.state != noState {
		outputs = append(outputs, o.state)
	}
	if err := o.checkOutputs(chosen, inputs, outputs...); err != nil {
		return err
	}
	c := &o.chooser
	c.Console = s.console
	if c.NeedsAgent() {
		c.Source = sources[0]
		c.WarnOf(c.Source)
	}
	if _, grants := policies.ModelOf(c.Asked, chosen.Env).(model.Grants); !grants {
		return errors.New("serve hands out grants only, and the task model has none; set queue.decide to head or arrival, and name no policy that places tasks")
	}
	c.Setup, err = run.Prepare(ctx, chosen, s.console)
	c.Rated = err == nil
	// A load comes to no rate where capacity is unlimited. Clients bring the traffic,
	// so only tuning and scoring need one.
	if a := &chosen.Env.Arrivals; err != nil && a.Load != (env.Range{}) && !policies.Tuned(c.Asked) {
		a.Load, a.Rate = env.Range{}, env.Exactly(1e-100)
		c.Setup, err = run.Prepare(ctx, chosen, s.console)
	}
	if err != nil {
		return err
	}
	c.Setup.DescribeTraceFile()
	return nil
}

// stateFile is "" for none. To its clients an address is one pool, whatever the command, and the
// grants that are out must not be given again. Port 0 tells no pool from another, so there the
// command's words count.
func (o *serveOptions) stateFile(address *net.TCPAddr, paths []string) (string, error) {
	if o.state == noState {
		return "", nil
	} else if o.state != "" {
		return o.state, nil
	}
	words := []string{address.String()}
	if address.Port == 0 {
		words = append(words, o.Preset)
		for _, file := range slices.Concat(o.Configs, o.Graphs, paths) {
			words = append(words, absolute(file))
		}
		words = append(words, o.Sets...)
	}
	return server.DefaultState(address.Port, words)
}

// choose sets the scenario and the policy to start with, and names that policy.
func (o *serveOptions) choose(ctx context.Context) (name string, err error) {
	savedJobs, err := server.CountSaved(ctx, o.config.State)
	if err != nil {
		return "", err
	}
	name, sc := o.chooser.Asked, o.chooser.Setup.Whole
	o.config.Scenario = sc
	if o.chooser.NeedsAgent() {
		o.config.Policy, name, err = o.chooser.AgentOrRule(ctx, savedJobs > 0)
		return name, err
	}
	if err := policies.Check(name, sc.Settings()); err != nil {
		return "", usageError{err}
	}
	entry, err := policies.New(ctx, name, sc, o.chooser.Setup.Settings.Baseline)
	switch {
	case err != nil:
		return "", err
	case entry.Kind == policies.Local && !sc.Settings().Queue.Local:
		return "", usagef("the policy %s runs every job on its device, which only queue.local allows", name)
	case entry.Kind == policies.Reference: // any other gets the planner's own plans, which are what clients run
		o.config.Scenario = entry.Plays(sc)
	}
	o.config.Policy = entry.Policy.(env.Policy)
	return name, nil
}

func (o *serveOptions) certificate() (*tls.Certificate, error) {
	certificate, err := tls.LoadX509KeyPair(o.tlsCert, o.tlsKey)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	return &certificate, nil
}
