package broker

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"

	"github.com/twmb/franz-go/pkg/kbin"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/xdg-go/scram"
)

const (
	sizeBytes = 4
	// maxRequestBytes is Kafka's default. A client that has yet to log in may send far less.
	maxRequestBytes      = 100 << 20
	maxLoginRequestBytes = 64 << 10
)

// connection is one client's socket. Its requests are answered one at a time, in order.
type connection struct {
	*broker

	socket     net.Conn
	reader     *bufio.Reader
	isLoggedIn bool
	// login is set from a SASL handshake on.
	login *scram.ServerConversation
}

// serveConnection returns when the client goes away or breaks the protocol, or ctx ends.
func (b *broker) serveConnection(ctx context.Context, socket net.Conn) {
	var reading sync.WaitGroup
	defer reading.Wait()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = socket.Close() })

	c := &connection{broker: b, socket: socket, reader: bufio.NewReader(socket), isLoggedIn: b.logins == nil}
	for !c.isLoggedIn {
		frame, err := c.readFrame(maxLoginRequestBytes)
		if err != nil || c.answer(ctx, frame) != nil {
			return
		}
	}

	// Reading ahead notices a client that has gone while its fetch or join is waiting.
	frames := make(chan []byte)
	reading.Go(func() {
		defer close(frames)
		defer hangUp()
		for {
			frame, err := c.readFrame(maxRequestBytes)
			if err != nil {
				return
			}
			select {
			case frames <- frame:
			case <-ctx.Done():
				return
			}
		}
	})
	for frame := range frames {
		if c.answer(ctx, frame) != nil {
			return
		}
	}
}

func (c *connection) readFrame(maxBytes uint32) ([]byte, error) {
	var prefix [sizeBytes]byte
	if _, err := io.ReadFull(c.reader, prefix[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(prefix[:])
	if size > maxBytes {
		return nil, fmt.Errorf("a request of %d bytes is over the limit of %d", size, maxBytes)
	}
	frame := make([]byte, size)
	_, err := io.ReadFull(c.reader, frame)
	return frame, err
}

// answer handles one request. It returns an error if the connection must be closed,
// which is how Kafka refuses a request that it cannot read.
func (c *connection) answer(ctx context.Context, frame []byte) error {
	header := kbin.Reader{Src: frame}
	key := kmsg.Key(header.Int16())
	version := header.Int16()
	correlationID := header.Int32()
	header.NullableString() // The client's id.

	api, isKnown := apis[key]
	isServed := isKnown && version >= api.minVersion && version <= api.maxVersion
	switch {
	case key == kmsg.ApiVersions && !isServed:
		return c.send(correlationID, unsupportedVersion())
	case !isServed:
		return fmt.Errorf("version %d of %s is not served", version, key.Name())
	case !c.isLoggedIn && !isLoginRequest(key):
		return errors.New("the client has not logged in")
	}

	req := key.Request()
	req.SetVersion(version)
	if req.IsFlexible() {
		kmsg.SkipTags(&header)
	}
	if err := req.ReadFrom(header.Src); err != nil {
		return err
	}
	resp := req.ResponseKind()
	api.handle(ctx, c, req, resp)
	if produce, isProduce := req.(*kmsg.ProduceRequest); isProduce && produce.Acks == 0 {
		return nil
	}
	return c.send(correlationID, resp)
}

func (c *connection) send(correlationID int32, resp kmsg.Response) error {
	frame := kbin.AppendInt32(make([]byte, sizeBytes), correlationID)
	// A flexible header ends in a count of tags, here zero. The header of ApiVersions never
	// has that count, so that any client can read it.
	if resp.IsFlexible() && kmsg.Key(resp.Key()) != kmsg.ApiVersions {
		frame = append(frame, 0)
	}
	frame = resp.AppendTo(frame)
	binary.BigEndian.PutUint32(frame, uint32(len(frame)-sizeBytes))
	_, err := c.socket.Write(frame)
	return err
}

// address returns the host and port at which the client reached the broker.
func (c *connection) address() (host string, port int32) {
	local, _ := c.socket.LocalAddr().(*net.TCPAddr)
	return local.IP.String(), int32(local.Port)
}
