# Serves a fresh moto for each connection to the loopback port that it prints. Importing moto takes seconds, and a fork does not.
# The fork answers with the port of its own moto, and ends when the connection closes.
import gc
import logging
import socketserver

gc.disable()
import moto.acm.urls
import moto.ec2.urls
import moto.wafv2.urls
from moto.moto_api._internal import mock_random
from moto.server import ThreadedMotoServer

gc.freeze()
gc.enable()
logging.getLogger("werkzeug").setLevel(logging.ERROR)


class Fork(socketserver.StreamRequestHandler):
    def handle(self):
        # Otherwise every fork would give its resources the same ids.
        mock_random.seed()
        moto = ThreadedMotoServer("127.0.0.1", port=0, verbose=False)
        moto.start()
        self.wfile.write(b"%d\n" % moto.get_host_and_port()[1])
        self.rfile.read()


server = socketserver.ForkingTCPServer(("127.0.0.1", 0), Fork)
server.max_children = 1000
print("Forking on port", server.server_address[1], flush=True)
server.serve_forever()
