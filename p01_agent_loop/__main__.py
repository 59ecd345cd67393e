from p01_agent_loop.agent_loop import main

main()
