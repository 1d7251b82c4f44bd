#include "link.h"

#include "kernel.h"
#include "packet.h"
#include "valve.h"

struct event {
    enum { CONNECT, FRAME } kind;
    union {
        struct link_options options;
        struct frame frame;
    };
};

static struct event waiting_events[4];
static struct queue events = QUEUE_IN(waiting_events);

static struct {
    enum { OFFLINE, JOINING, ONLINE } state;
    uint16_t session;
    uint16_t retry_ms;
    struct timer retry;
} link;

bool link_connect(const struct link_options *options)
{
    if (options->channel < FIRST_CHANNEL || options->channel > LAST_CHANNEL || !options->retry_ms)
        return false;
    struct event event;
    event.kind = CONNECT;
    event.options = *options;
    return queue_send(&events, &event);
}

void radio_received(const struct frame *frame)
{
    struct event event;
    event.kind = FRAME;
    event.frame = *frame;
    queue_send(&events, &event);
}

void link_confirm(void)
{
    packet_send(PACKET_DONE, link.session);
}

static void connect(const struct link_options *options)
{
    if (link.state != OFFLINE)
        return;
    radio_tune(options->channel);
    link.state = JOINING;
    link.session = link.session * 25173 + 13849;
    link.retry_ms = options->retry_ms;
    packet_send(PACKET_JOIN, link.session);
    timer_start(&link.retry, link.retry_ms);
}

static void retry(void)
{
#ifndef BUG_no_retransmission
    packet_send(PACKET_JOIN, link.session);
#endif
    timer_start(&link.retry, link.retry_ms);
}

static void accept(void)
{
#ifndef BUG_timer_left_running
    link.retry.running = false;
#endif
    link.state = ONLINE;
}

/* The valve's task is the more urgent, so it has acted by the time that valve_command returns. */
static void leave(void)
{
#ifndef BUG_leaves_before_closing
    valve_command(VALVE_SHUT_OFF);
    link.state = OFFLINE;
#else
    link.state = OFFLINE;
    valve_command(VALVE_SHUT_OFF);
#endif
}

static void receive(const struct frame *frame)
{
    struct packet packet;
    if (!packet_parse(frame, &packet))
        return;
#ifndef BUG_any_session
    if (packet.session != link.session)
        return;
#endif
    if (link.state == JOINING && packet.type == PACKET_ACCEPT)
        accept();
#ifndef BUG_obeys_while_joining
    if (link.state != ONLINE)
#else
    if (link.state == OFFLINE)
#endif
        return;
    if (packet.type == PACKET_OPEN)
        valve_command(VALVE_OPEN);
    else if (packet.type == PACKET_CLOSE)
        valve_command(VALVE_CLOSE);
    else if (packet.type == PACKET_DISMISS)
        leave();
}

void link_task(void)
{
    for (;;) {
        struct event event;
        if (!queue_receive(&events, &event, &link.retry))
            retry();
        else if (event.kind == CONNECT)
            connect(&event.options);
        else
            receive(&event.frame);
    }
}
