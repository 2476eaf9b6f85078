package broker

import (
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// api is one kind of request, and the versions of it that are served.
type api struct {
	minVersion, maxVersion int16
	handle                 func(context.Context, *connection, kmsg.Request, kmsg.Response)
}

// apis lists the requests that are served. Each range of versions stops
// before the version that changes the request's shape, such as by naming topics by id.
var apis map[kmsg.Key]api

// The table is filled here because the apiVersions handler refers to it, which an initialiser cannot allow.
func init() {
	apis = map[kmsg.Key]api{
		kmsg.ApiVersions:      serves(0, 4, (*connection).apiVersions),
		kmsg.SASLHandshake:    serves(0, 1, (*connection).saslHandshake),
		kmsg.SASLAuthenticate: serves(0, 2, (*connection).saslAuthenticate),

		kmsg.InitProducerID: serves(0, 4, (*connection).initProducerID),
		kmsg.Produce:        serves(3, 9, (*connection).produce),
		kmsg.Fetch:          serves(4, 12, (*connection).fetch),
		kmsg.ListOffsets:    serves(1, 6, (*connection).listOffsets),

		kmsg.Metadata:                serves(1, 12, (*connection).metadata),
		kmsg.CreateTopics:            serves(0, 7, (*connection).createTopics),
		kmsg.DeleteTopics:            serves(0, 5, (*connection).deleteTopics),
		kmsg.DescribeConfigs:         serves(0, 4, (*connection).describeConfigs),
		kmsg.IncrementalAlterConfigs: serves(0, 1, (*connection).alterConfigs),

		kmsg.FindCoordinator: serves(0, 3, (*connection).findCoordinator),
		kmsg.JoinGroup:       serves(0, 7, (*connection).joinGroup),
		kmsg.SyncGroup:       serves(0, 5, (*connection).syncGroup),
		kmsg.Heartbeat:       serves(0, 4, (*connection).heartbeat),
		kmsg.LeaveGroup:      serves(0, 5, (*connection).leaveGroup),
		kmsg.ListGroups:      serves(0, 3, (*connection).listGroups),
		kmsg.DescribeGroups:  serves(0, 5, (*connection).describeGroups),
		kmsg.DeleteGroups:    serves(0, 2, (*connection).deleteGroups),
		kmsg.OffsetCommit:    serves(1, 8, (*connection).offsetCommit),
		kmsg.OffsetFetch:     serves(1, 7, (*connection).offsetFetch),
	}
}

// serves makes an api of a handler, which fills in the response that it is given.
func serves[Request kmsg.Request, Response kmsg.Response](
	minVersion, maxVersion int16, handle func(*connection, context.Context, Request, Response),
) api {
	return api{
		minVersion: minVersion,
		maxVersion: maxVersion,
		handle: func(ctx context.Context, c *connection, req kmsg.Request, resp kmsg.Response) {
			handle(c, ctx, req.(Request), resp.(Response))
		},
	}
}

func (*connection) apiVersions(_ context.Context, _ *kmsg.ApiVersionsRequest, resp *kmsg.ApiVersionsResponse) {
	resp.ApiKeys = servedVersions()
}

// unsupportedVersion is the response to a newer client. It lists the served versions in the oldest format.
func unsupportedVersion() *kmsg.ApiVersionsResponse {
	return &kmsg.ApiVersionsResponse{ErrorCode: kerr.UnsupportedVersion.Code, ApiKeys: servedVersions()}
}

func servedVersions() []kmsg.ApiVersionsResponseApiKey {
	var served []kmsg.ApiVersionsResponseApiKey
	for _, key := range slices.Sorted(maps.Keys(apis)) {
		served = append(served, kmsg.ApiVersionsResponseApiKey{
			ApiKey: key.Int16(), MinVersion: apis[key].minVersion, MaxVersion: apis[key].maxVersion,
		})
	}
	return served
}
