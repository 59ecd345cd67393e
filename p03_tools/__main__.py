from p03_tools.tools import main

main()
