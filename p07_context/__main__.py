from p07_context.context import main

main()
