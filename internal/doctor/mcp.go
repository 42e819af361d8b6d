package doctor

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/tidwall/gjson"

	"rigger/internal/version"
)

// A greeting is what a server says about itself.
type greeting struct {
	Name     string `json:"name"`
	Version  string `json:"version"`
	Protocol string `json:"protocol"`
	Tools    int    `json:"tools"`

	size int // of what a host passes on to the model
}

var errHungUp = errors.New("closed its output before the handshake")

type object = map[string]any

// A client speaks the Model Context Protocol to one server, over its standard streams.
type client struct {
	to   *json.Encoder
	from *bufio.Scanner
	id   int64
}

// greet completes the handshake and lists the server's tools.
func greet(to io.Writer, from io.Reader) (greeting, error) {
	const longestMessage, mostPages = 16 << 20, 100
	c := &client{to: json.NewEncoder(to), from: bufio.NewScanner(from)}
	c.from.Buffer(nil, longestMessage)
	hello, err := c.call("initialize", object{
		"protocolVersion": "2025-06-18", "capabilities": object{}, "clientInfo": object{"name": "rigger", "version": version.Number},
	})
	if err != nil {
		return greeting{}, err
	}
	g := greeting{
		Name: hello.Get("serverInfo.name").Str, Version: hello.Get("serverInfo.version").Str, Protocol: hello.Get("protocolVersion").Str,
		size: len(hello.Get("instructions").Str),
	}
	if g.Protocol == "" {
		return greeting{}, errors.New("answered initialize without a protocol version")
	}
	c.send(object{"method": "notifications/initialized"})
	params := object{}
	for page := 0; page < mostPages && hello.Get("capabilities.tools").Exists(); page++ {
		listed, err := c.call("tools/list", params)
		if err != nil {
			return greeting{}, err
		}
		for _, tool := range listed.Get("tools").Array() {
			g.Tools, g.size = g.Tools+1, g.size+len(tool.Get("{name,description,inputSchema}|@ugly").Raw)
		}
		if params["cursor"] = listed.Get("nextCursor").Str; params["cursor"] == "" {
			break
		}
	}
	return g, nil
}

// send ignores a failure, which the next read reports better.
func (c *client) send(message object) {
	message["jsonrpc"] = "2.0"
	_ = c.to.Encode(message)
}

// call returns the result of a request. Like the hosts, it passes over lines that are no messages.
func (c *client) call(method string, params object) (gjson.Result, error) {
	c.id++
	c.send(object{"id": c.id, "method": method, "params": params})
	for c.from.Scan() {
		if !gjson.ValidBytes(c.from.Bytes()) {
			continue
		}
		message := gjson.Parse(c.from.Text())
		switch id, asked := message.Get("id"), message.Get("method"); {
		case !id.Exists():
		case asked.Str == "ping":
			c.send(object{"id": json.RawMessage(id.Raw), "result": object{}})
		case asked.Exists():
			c.send(object{"id": json.RawMessage(id.Raw), "error": object{"code": -32601, "message": "method not found"}})
		case id.Int() != c.id:
		case message.Get("error").IsObject():
			return gjson.Result{}, fmt.Errorf("refused %s: %s", method, message.Get("error.message").Str)
		default:
			return message.Get("result"), nil
		}
	}
	if errors.Is(c.from.Err(), bufio.ErrTooLong) {
		return gjson.Result{}, errors.New("wrote a line of over 16 MiB")
	}
	return gjson.Result{}, errHungUp
}
