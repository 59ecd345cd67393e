from p08_subagents.subagents import main

main()
